#ifndef PASSBLAME_CLIENT_SWEEP_SLURM_H
#define PASSBLAME_CLIENT_SWEEP_SLURM_H

#include "client/connection/Connection.h"

#include <vector>

namespace passblame {

/// Says how to run the shards of a sweep as a Slurm job array.
struct SlurmArray {
  /// Where the nodes leave their results. Empty for the current folder.
  std::string Folder;
  std::vector<std::string> SbatchArguments;
  /// The arguments of `passblame sweep` that define the sweep on each node.
  std::vector<std::string> SweepArguments;
  /// How many jobs a node runs at once. Zero for one per allocated core.
  unsigned Jobs = 0;
};

/// Runs the shards that the sweep lacks, and imports each as it ends. Returns
/// the sweep's ID, even if some shards were lost for good.
absl::StatusOr<std::string> runOnSlurm(Connection &Service,
                                       const SlurmArray &Options,
                                       const v1::SweepStart &Start);

} // namespace passblame

#endif
