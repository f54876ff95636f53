#ifndef PASSBLAME_SUPPORT_USERFOLDERS_H
#define PASSBLAME_SUPPORT_USERFOLDERS_H

#include "support/Status.h"

#include <filesystem>
#include <sys/stat.h>

namespace passblame {

/// passblame's folder in the one that \p Variable names, or else in \p InHome.
inline absl::StatusOr<std::filesystem::path> userFolder(const char *Variable,
                                                        const char *InHome) {
  if (const char *Named = std::getenv(Variable); Named && *Named == '/')
    return std::filesystem::path(Named) / "passblame";
  if (const char *Home = std::getenv("HOME"); Home && *Home)
    return std::filesystem::path(Home) / InHome / "passblame";
  return absl::FailedPreconditionError(std::string("neither HOME nor ") +
                                       Variable + " is set");
}

inline absl::StatusOr<std::filesystem::path> dataFolder() {
  return userFolder("XDG_DATA_HOME", ".local/share");
}

inline absl::StatusOr<std::filesystem::path> cacheFolder() {
  return userFolder("XDG_CACHE_HOME", ".cache");
}

/// Makes \p Folder, for its owner alone. Returns false if it was there, or
/// cannot be made.
inline bool makePrivateFolder(const std::filesystem::path &Folder) {
  std::error_code Ignored;
  std::filesystem::create_directories(Folder.parent_path(), Ignored);
  return mkdir(Folder.c_str(), S_IRWXU) == 0;
}

} // namespace passblame

#endif
