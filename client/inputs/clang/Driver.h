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

/// Drops the words that start with one of \p Alone. Also drops the options in
/// \p WithValue, each with its next word. Both lists are separated by spaces.
void dropOptions(std::vector<std::string> &From, std::string_view Alone,
                 std::string_view WithValue);

/// One run of `clang -cc1`.
struct Compilation {
  /// The program, -cc1 and its arguments, without the options that write files.
  std::vector<std::string> Words;
  /// The option that says what it emits, such as -emit-obj. It is not in Words.
  std::string Action;
  /// The version of clang, such as "22.1.8".
  std::string Version;
  Launch Launcher;
  /// If set, it runs under these limits, and can write only in Writable.
  std::optional<Confinement> Limits;
  std::filesystem::path Writable;

  /// Runs it under limits, with the shell-quoted arguments \p More at the end.
  ProcessResult run(const std::string &More, double Seconds,
                    unsigned MoreMib) const;
};

/// Returns the -cc1 run of \p Command, which starts in the folder \p Start.
/// Fails with Unimplemented if the command is not clang's or compiles nothing.
/// Files that the run has to write are redirected to the folder \p Scratch.
absl::StatusOr<Compilation> askDriver(std::span<const std::string> Command,
                                      const std::filesystem::path &Start,
                                      const std::filesystem::path &Scratch);

} // namespace passblame

#endif
