// A pasted clang command. It becomes an opt command on the front end's output.

#ifndef PASSBLAME_CLIENT_INPUTS_CLANGCOMMAND_H
#define PASSBLAME_CLIENT_INPUTS_CLANGCOMMAND_H

#include "client/inputs/Input.h"

#include <span>

namespace passblame {

/// Runs the front end of \p Command in \p Folder, for the module. Unless the
/// context says otherwise, it then runs all of the command, for an output to
/// compare the replay with. Nothing is written in \p Folder.
///
/// Fails as askDriver does, with FailedPrecondition if the source does not
/// compile, or with Aborted if the front end crashes or is killed.
absl::StatusOr<Draft> captureCompilation(std::span<const std::string> Command,
                                         const std::filesystem::path &Folder,
                                         const InputContext &Context);

} // namespace passblame

#endif
