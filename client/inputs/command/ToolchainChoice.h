// Chooses the toolchain that answers for a compiler that the user has named: a
// worker that has that very LLVM, or else the compiler itself.

#ifndef PASSBLAME_CLIENT_INPUTS_COMMAND_TOOLCHAINCHOICE_H
#define PASSBLAME_CLIENT_INPUTS_COMMAND_TOOLCHAINCHOICE_H

#include "client/connection/Connection.h"
#include "client/inputs/command/Launch.h"

namespace passblame {

/// Returns the path of \p Program as a shell would find it, or nothing.
std::string findProgram(const std::string &Program, const Launch &Launcher);

/// Returns the name of the toolchain for \p Program, which is an opt, llc or
/// clang. A name that is not on PATH stands for the worker of the \p Major
/// version, or for the default one if \p Major is empty.
absl::StatusOr<std::string> toolchainFor(const std::string &Program,
                                         const Launch &Launcher,
                                         const std::string &Major,
                                         Connection &Service);

/// Returns a toolchain of the stock engine for the folder or program \p Path: a
/// daemon's if that has the same build, and else the user's own.
absl::StatusOr<v1::Toolchain>
stockToolchainFor(const std::filesystem::path &Path, const Launch &Launcher,
                  Connection &Service);

/// Returns the toolchain for a value of --llvm, which is a name or a path.
absl::StatusOr<std::string> resolveLlvm(const std::string &Value,
                                        Connection &Service);

inline std::string majorOf(const std::string &Version) {
  return Version.substr(0, Version.find('.'));
}

} // namespace passblame

#endif
