// A pasted command of a compiler that cannot take up a module, such as rustc.
// It runs where the user has run it, on the user's own files.

#ifndef PASSBLAME_CLIENT_INPUTS_OTHERCOMMAND_H
#define PASSBLAME_CLIENT_INPUTS_OTHERCOMMAND_H

#include "client/inputs/Input.h"
#include "client/inputs/command/Launch.h"

namespace passblame {

/// Returns the draft of the command that \p Launcher starts. With a \p
/// Toolchain, the compiler of that takes the place of the command's own.
absl::StatusOr<Draft> draftInPlace(const Launch &Launcher,
                                   const std::string &Toolchain,
                                   Connection &Service);

} // namespace passblame

#endif
