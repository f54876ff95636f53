#ifndef PASSBLAME_CLIENT_SWEEP_SLURMQUEUE_H
#define PASSBLAME_CLIENT_SWEEP_SLURMQUEUE_H

#include "support/Status.h"
#include "support/process/Interruption.h"

#include <set>
#include <string>
#include <vector>

namespace passblame {

struct SlurmJob {
  std::string Id;
  /// Empty for the default cluster.
  std::string Cluster;

  auto operator<=>(const SlurmJob &) const = default;
};

/// Runs sbatch, squeue and scancel for the job arrays of one sweep. Those that
/// are left are cancelled when this is destroyed or a signal ends passblame.
class SlurmQueue {
public:
  /// No other job may have \p JobName.
  explicit SlurmQueue(std::string JobName);

  /// Returns Unavailable if the controller did not answer, and Unknown if it
  /// has refused the array.
  absl::StatusOr<SlurmJob> submit(const std::vector<std::string> &Arguments,
                                  const std::vector<unsigned> &Indices,
                                  const std::string &Script);

  /// Returns the tasks of \p Array that wait or run.
  static absl::StatusOr<std::set<unsigned>> listTasks(const SlurmJob &Array);

  /// All other arrays have done their work, and need no cancelling.
  void keepOnly(std::set<SlurmJob> Unfinished);

private:
  void cancelAll() const;

  const std::string JobName;
  /// These two change only while no signal can end the process.
  std::set<SlurmJob> Arrays;
  /// An sbatch that got no answer may have submitted its array all the same.
  bool MayHaveUnknownArray = false;
  Cleanup Canceller;
};

} // namespace passblame

#endif
