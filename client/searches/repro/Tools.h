// Finds the programs that replay a finding on this machine.

#ifndef PASSBLAME_CLIENT_SEARCHES_REPRO_TOOLS_H
#define PASSBLAME_CLIENT_SEARCHES_REPRO_TOOLS_H

#include "client/searches/Reproduce.h"
#include "support/process/Confinement.h"
#include "support/repro/ReproCase.h"

namespace passblame {

/// Sets the tools and the reducers of \p Context. If the finding is that of a
/// client's own compiler, the one here becomes its toolchain. An error
/// tells the user to name the tools with \p Option.
absl::Status findTools(ReproContext &Context, const ReproTask &Task,
                       Connection &Service, const char *Option = "--tools");

/// Returns the limits under which those programs can run.
absl::StatusOr<Confinement> confineTools(const ReproContext &Context,
                                         const ReproTask &Task);

} // namespace passblame

#endif
