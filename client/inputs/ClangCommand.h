// Turns what a build runs into opt commands whose files are at hand.

#ifndef PASSBLAME_CLIENT_INPUTS_CLANGCOMMAND_H
#define PASSBLAME_CLIENT_INPUTS_CLANGCOMMAND_H

#include "client/inputs/Input.h"

namespace passblame {

/// Runs the front end of \p Command in \p Folder, and then all of it, for an
/// output to hold the replay against. Nothing is written there. Fails as
/// askDriver does, with FailedPrecondition if the source does not compile, or
/// with Aborted if the front end dies.
absl::StatusOr<PastedCommand>
captureCompilation(std::span<const std::string> Command,
                   const std::filesystem::path &Folder,
                   const RequestOptions &Options, Connection &To);

/// Adds the modules that the ThinLTO index of \p Command imports from.
absl::Status addImports(PastedCommand &Command, Connection &To);

} // namespace passblame

#endif
