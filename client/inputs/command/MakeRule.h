#ifndef PASSBLAME_CLIENT_INPUTS_COMMAND_MAKERULE_H
#define PASSBLAME_CLIENT_INPUTS_COMMAND_MAKERULE_H

#include <filesystem>
#include <vector>

namespace passblame {

/// Returns the source, the headers and the like that a compiler has listed in
/// its rule for make, the file \p Rule. It has run in \p Folder.
std::vector<std::filesystem::path>
readRule(const std::string &Rule, const std::filesystem::path &Folder);

} // namespace passblame

#endif
