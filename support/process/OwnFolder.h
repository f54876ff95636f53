#ifndef PASSBLAME_SUPPORT_PROCESS_OWNFOLDER_H
#define PASSBLAME_SUPPORT_PROCESS_OWNFOLDER_H

#include <filesystem>

namespace passblame {

/// The folder of the running program, where the other parts of passblame are.
inline std::filesystem::path ownFolder() {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path();
}

} // namespace passblame

#endif
