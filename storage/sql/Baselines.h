// How a sweep compares with an earlier one, and which one a name stands for.

#ifndef PASSBLAME_STORAGE_SQL_BASELINES_H
#define PASSBLAME_STORAGE_SQL_BASELINES_H

#include "proto/sweep.pb.h"
#include "storage/sql/Rows.h"

namespace passblame {

/// Marks the groups of \p Report that are on the known list of \p Asked.
void markKnown(const v1::SweepQuery &Asked, v1::SweepReport &Report);

/// \p Report has the groups of the sweep \p New. This says how each has changed
/// since \p Old, adds those that are gone, and lists the regressions.
absl::Status compareWithBaseline(Session &Sql, int64_t Old, int64_t New,
                                 const v1::SweepQuery &Asked,
                                 v1::SweepReport &Report);

/// Lets the name of a complete sweep stand for it, if it is the first to check
/// anything, or passes the gate against the one that the name has stood for.
/// \p Asked gives the known groups, and may accept unchecked entries.
absl::Status acceptIfItPasses(Session &Sql, int64_t Sweep,
                              const v1::SweepQuery &Asked);

} // namespace passblame

#endif
