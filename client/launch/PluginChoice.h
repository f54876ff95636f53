#ifndef PASSBLAME_CLIENT_LAUNCH_PLUGINCHOICE_H
#define PASSBLAME_CLIENT_LAUNCH_PLUGINCHOICE_H

#include <filesystem>

namespace passblame {

/// Returns the plugin that was built for the very LLVM of \p Compiler, or an
/// empty path.
std::filesystem::path findPlugin(const std::filesystem::path &Compiler);

} // namespace passblame

#endif
