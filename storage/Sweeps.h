// Writes sweeps. An attempt at a shard stores the entries of an input as soon
// as it has them all, in place of those of an earlier attempt.

#ifndef PASSBLAME_STORAGE_SWEEPS_H
#define PASSBLAME_STORAGE_SWEEPS_H

#include "proto/sweep.pb.h"
#include "storage/Database.h"

namespace passblame {

/// One attempt to run or import one shard.
struct Attempt {
  int64_t Sweep = 0;
  std::string SweepId;
  v1::Shard Shard;
  bool Resumes = false;
  /// The shard counts as running only while this is held.
  std::optional<Lock> Owner;
};

/// Joins the latest sweep with this plan if that lacks the shard, or else
/// starts one. An import of a shard that is there already comes back complete.
/// While the shard runs, gc keeps the sweep that \p Baseline stands for.
absl::StatusOr<Attempt> beginShard(Database &Db, const v1::Sweep &Planned,
                                   const v1::Shard &Shard,
                                   const std::string &Baseline = "");

/// Joins the latest sweep with this plan unless that is complete, or else
/// starts one. It counts as running until releaseSweep(), though no shard runs
/// here.
absl::StatusOr<Attempt> holdSweep(Database &Db, const v1::Sweep &Planned,
                                  const std::string &Baseline);
absl::Status releaseSweep(Database &Db, const Attempt &Hold);

/// Stores the entries of one input, and those of their jobs that are new here.
absl::Status storeEntries(Database &Db, const Attempt &Current,
                          const v1::EntryList &Input);

absl::Status endShard(Database &Db, const Attempt &Current, bool IsComplete);

/// See SweepQuery.record.
absl::Status recordGate(Database &Db, const v1::SweepQuery &Wanted);

} // namespace passblame

#endif
