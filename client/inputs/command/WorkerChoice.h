// Chooses the worker that may answer for a program that the user has named.

#ifndef PASSBLAME_CLIENT_INPUTS_COMMAND_WORKERCHOICE_H
#define PASSBLAME_CLIENT_INPUTS_COMMAND_WORKERCHOICE_H

#include "client/connection/Connection.h"
#include "client/inputs/command/Launch.h"

namespace passblame {

/// Returns the toolchain that has the very LLVM of \p Program. That is an opt,
/// llc or clang, and is looked up as a shell would do it. If no toolchain fits,
/// a FailedPrecondition error says what would work.
///
/// A name that is not on PATH stands for the LLVM of the \p Major version, or
/// for the default LLVM if \p Major is empty.
absl::StatusOr<std::string> workerFor(const std::string &Program,
                                      const Launch &Launcher,
                                      const std::string &Major,
                                      Connection &Service);

} // namespace passblame

#endif
