#ifndef PASSBLAME_CLIENT_INPUTS_COMMAND_NAMEDCOMPILER_H
#define PASSBLAME_CLIENT_INPUTS_COMMAND_NAMEDCOMPILER_H

#include "client/inputs/Input.h"

namespace passblame {

/// What a file that a compiler has written says about that compiler.
struct NamedCompiler {
  /// Such as "clang".
  std::string Name;
  /// Either may be empty.
  std::string Path, Version;
  /// The file that says so.
  std::string Source;
};

/// Returns the program to run for it: the one of the first LLVM that the user
/// has named, or else one of that version, on PATH or at its path. The file may
/// come from anybody, so a program that came along with it is never run.
absl::StatusOr<std::string> findNamedCompiler(const NamedCompiler &Wanted,
                                              const InputContext &Context);

} // namespace passblame

#endif
