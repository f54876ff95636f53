// A pasted opt or llc command. The client reads only what names a file on this
// machine. LLVM's own parser reads the rest, in the worker.

#ifndef PASSBLAME_CLIENT_INPUTS_TOOLCOMMAND_H
#define PASSBLAME_CLIENT_INPUTS_TOOLCOMMAND_H

#include "client/inputs/Input.h"

#include <span>

namespace passblame {

/// \p Words start with the tool. The draft's LLVM is the version in the tool's
/// name, if it has one. -o is dropped, because checking a command must not
/// overwrite what the command wrote.
absl::StatusOr<Draft> parseToolCommand(std::span<const std::string> Words);

/// The same for a command that may start with `env`. Unless \p Context names
/// LLVMs, the draft gets the toolchain that has the LLVM of that very program.
absl::StatusOr<Draft> draftToolCommand(std::span<const std::string> Words,
                                       const InputContext &Context);

} // namespace passblame

#endif
