// Reads what stands before the program in a command line: variables, `env` and
// launchers such as ccache.

#ifndef PASSBLAME_CLIENT_INPUTS_COMMAND_LAUNCH_H
#define PASSBLAME_CLIENT_INPUTS_COMMAND_LAUNCH_H

#include "support/Status.h"

#include <filesystem>
#include <span>
#include <string>
#include <vector>

namespace passblame {

struct Launch {
  /// The program and its arguments.
  std::vector<std::string> Words;
  /// The arguments of `env` that give the program its environment.
  std::vector<std::string> Environment;
  /// Where the program runs. Empty for the current folder.
  std::filesystem::path Folder;

  /// Returns a shell command that runs \p Script in that environment.
  std::string shell(const std::string &Script) const;
};

/// \p Command runs in \p Folder, unless it says otherwise.
absl::StatusOr<Launch> readLaunch(std::span<const std::string> Command,
                                  const std::filesystem::path &Folder = {});

/// A command may have been copied from a file with CRLF line ends.
inline std::string withoutCarriageReturn(const std::string &Word) {
  return Word.substr(0, Word.find_last_not_of('\r') + 1);
}

} // namespace passblame

#endif
