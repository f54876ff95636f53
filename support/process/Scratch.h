#ifndef PASSBLAME_SUPPORT_PROCESS_SCRATCH_H
#define PASSBLAME_SUPPORT_PROCESS_SCRATCH_H

#include "support/process/Interruption.h"

#include <filesystem>

namespace passblame {

/// A private, temporary folder. It is removed with this object, or when a
/// signal ends passblame.
class Scratch {
public:
  /// Throws std::system_error if it cannot be made.
  explicit Scratch(
      const std::filesystem::path &In = std::filesystem::temp_directory_path());

  const std::filesystem::path &path() const { return Path; }

private:
  std::filesystem::path Path;
  Cleanup Remover;
};

} // namespace passblame

#endif
