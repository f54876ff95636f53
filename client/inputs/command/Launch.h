// What stands before the program in a command line.

#ifndef PASSBLAME_CLIENT_INPUTS_COMMAND_LAUNCH_H
#define PASSBLAME_CLIENT_INPUTS_COMMAND_LAUNCH_H

#include "support/Status.h"

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace passblame {

struct Launch {
  /// From the program on, without `env` and launchers such as ccache.
  std::vector<std::string> Words;
  /// The arguments of `env` that give the program its environment.
  std::vector<std::string> Environment;
  /// Where it runs. Empty for here.
  std::filesystem::path Folder;

  /// A shell command that runs \p Script in that environment.
  std::string shell(const std::string &Script) const;
};

/// \p Given runs in \p Folder, unless it says otherwise.
absl::StatusOr<Launch> readLaunch(std::span<const std::string> Given,
                                  const std::filesystem::path &Folder = {});

} // namespace passblame

#endif
