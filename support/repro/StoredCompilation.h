#ifndef PASSBLAME_SUPPORT_REPRO_STOREDCOMPILATION_H
#define PASSBLAME_SUPPORT_REPRO_STOREDCOMPILATION_H

#include <string>
#include <vector>

namespace passblame {

/// Returns the stored clang command \p Line for the source file \p Source, with
/// only the options that are known not to run, load or write anything. The
/// names of the others are added to \p LeftOut.
std::string safeCompilation(const std::string &Line, const std::string &Source,
                            std::vector<std::string> &LeftOut);

} // namespace passblame

#endif
