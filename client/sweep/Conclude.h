// From a stored sweep to its report and the exit status.

#ifndef PASSBLAME_CLIENT_SWEEP_CONCLUDE_H
#define PASSBLAME_CLIENT_SWEEP_CONCLUDE_H

#include "client/Commands.h"

namespace passblame {

/// The query without its sweep.
absl::StatusOr<v1::SweepQuery> queryFor(const GateOptions &Gate);

/// Prints \p Report with the results of its sweep.
Exit conclude(Console &User, const v1::SweepReport &Report);

} // namespace passblame

#endif
