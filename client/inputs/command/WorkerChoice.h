// Which worker may answer for a program that the user has named.

#ifndef PASSBLAME_CLIENT_INPUTS_COMMAND_WORKERCHOICE_H
#define PASSBLAME_CLIENT_INPUTS_COMMAND_WORKERCHOICE_H

#include "client/connection/Connection.h"
#include "client/inputs/command/Launch.h"

namespace passblame {

/// The toolchain that has the very LLVM of \p Program: an opt, llc or clang,
/// found as a shell would find it. If there is none, FailedPrecondition says
/// what would work. A name that is not on PATH stands for the LLVM of the
/// \p Major version, or with an empty one for the default.
absl::StatusOr<std::string> workerFor(const std::string &Program,
                                      const Launch &Setting,
                                      const std::string &Major, Connection &To);

} // namespace passblame

#endif
