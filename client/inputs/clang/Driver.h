// Asks the user's clang what a command would do.

#ifndef PASSBLAME_CLIENT_INPUTS_CLANG_DRIVER_H
#define PASSBLAME_CLIENT_INPUTS_CLANG_DRIVER_H

#include "client/inputs/command/Launch.h"
#include "support/process/Process.h"

#include <filesystem>
#include <span>
#include <vector>

namespace passblame {

/// Whether \p Words start with a name that clang goes by, perhaps behind env
/// or ccache.
bool mayBeClang(std::span<const std::string> Words);

/// Drops the words that start with one of \p Alone, and those of \p WithValue
/// with their values. Both lists have spaces between their options.
void dropOptions(std::vector<std::string> &From, std::string_view Alone,
                 std::string_view WithValue);

/// One run of the compiler proper.
struct Compilation {
  /// From the program and -cc1 on, without the options that write files.
  std::vector<std::string> Words;
  /// The option that says what it emits, such as -emit-obj. It is not in Words.
  std::string Action;
  /// Such as "22.1.8".
  std::string Version;
  Launch Setting;

  /// Runs it with \p More, which is quoted for a shell, under limits.
  Ending run(const std::string &More, double Seconds, unsigned MoreMib) const;
};

/// Unimplemented if the command, which starts in the folder \p Start, is not
/// clang's or compiles nothing. \p Scratch takes the place of the files that a
/// run cannot do without writing.
absl::StatusOr<Compilation> askDriver(std::span<const std::string> Command,
                                      const std::filesystem::path &Start,
                                      const std::filesystem::path &Scratch);

} // namespace passblame

#endif
