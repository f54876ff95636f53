#ifndef PASSBLAME_CLIENT_SWEEP_SLURM_H
#define PASSBLAME_CLIENT_SWEEP_SLURM_H

#include "client/sweep/Options.h"

namespace passblame {

/// Runs the shards that \p Planned lacks as a job array, and imports each as it
/// ends. Returns the sweep's ID, even if some shards were lost for good.
absl::StatusOr<std::string> runOnSlurm(Connection &To,
                                       const SweepOptions &Options,
                                       const v1::Sweep &Planned);

} // namespace passblame

#endif
