// How a sweep compares with an earlier one, and which one a name stands for.

#ifndef PASSBLAME_STORAGE_SQL_BASELINES_H
#define PASSBLAME_STORAGE_SQL_BASELINES_H

#include "proto/sweep.pb.h"
#include "storage/sql/Rows.h"

namespace passblame {

/// Adds the groups of \p Sweep, or of the shard that \p Report is limited to,
/// and marks those that \p Wanted lists as known.
absl::Status addGroups(Session &Sql, int64_t Sweep,
                       const v1::SweepQuery &Wanted, v1::SweepReport &Report);

/// \p Report has the groups of the sweep \p New. This says how each has changed
/// since \p Old, adds those that are gone, and lists the regressions.
absl::Status compareWithBaseline(Session &Sql, int64_t Old, int64_t New,
                                 const v1::SweepQuery &Wanted,
                                 v1::SweepReport &Report);

/// Makes a complete sweep the baseline for its name, if it passes the gate
/// against the previous baseline, or is the first to check anything. \p Wanted
/// gives the known groups, and may accept unchecked entries.
absl::Status acceptIfItPasses(Session &Sql, int64_t Sweep,
                              const v1::SweepQuery &Wanted);

} // namespace passblame

#endif
