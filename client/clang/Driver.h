// Asks the user's clang what a command would do.

#ifndef PASSBLAME_CLIENT_CLANG_DRIVER_H
#define PASSBLAME_CLIENT_CLANG_DRIVER_H

#include "proto/Status.h"
#include "proto/report.pb.h"

#include <filesystem>
#include <span>
#include <vector>

namespace passblame {

/// Whether \p Words start with a name that clang goes by, perhaps behind
/// ccache.
bool mayBeClang(std::span<const std::string> Words);

/// For a shell. Without it, __TIME__ would differ from one run to the next.
inline constexpr std::string_view FixedClock =
    "SOURCE_DATE_EPOCH=${SOURCE_DATE_EPOCH:-0}";

/// One run of the compiler proper.
struct Compilation {
  /// From the program and -cc1 on, without the options that write files.
  std::vector<std::string> Words;
  /// The option that says what it emits, such as -emit-obj. It is not in Words.
  std::string Action;
  /// Such as "22.1.8".
  std::string Version;
};

/// Unimplemented if the command is not clang's, or compiles nothing. \p Scratch
/// takes the place of the files that a run cannot do without writing.
absl::StatusOr<Compilation> askDriver(std::span<const std::string> Command,
                                      const std::filesystem::path &Folder,
                                      const std::filesystem::path &Scratch);

} // namespace passblame

#endif
