// Finds, reads and adds single rows, within the caller's transaction.

#ifndef PASSBLAME_STORAGE_SQL_ROWS_H
#define PASSBLAME_STORAGE_SQL_ROWS_H

#include "proto/job.pb.h"
#include "storage/sql/Sql.h"
#include "support/Status.h"

namespace passblame {

/// The columns that readJob needs, from jobs joined with results.
inline constexpr const char *JobColumns =
    "jobs.id AS job_id, jobs.state, request, no_cache, cached, submitter, "
    "jobs.created_at, finished_at, report, "
    "(SELECT group_concat(name || '=' || value, char(10)) FROM labels "
    "WHERE labels.job = jobs.number) AS labels";

v1::Job readJob(Query &Row);
/// The finding comes with the job of number \p Job, or else with the first job
/// that saw it.
absl::StatusOr<v1::Sighting>
readFinding(Session &Sql, const std::string &Id,
            std::optional<int64_t> Job = std::nullopt);

/// Returns the number of the one row whose ID starts with \p Id. The table is
/// the plural of \p Noun.
absl::StatusOr<int64_t> findRow(Session &Sql, const std::string &Noun,
                                const std::string &Id);

/// Returns the number of a sweep, which is named as in v1::SweepQuery. To find
/// a baseline, pass as \p Judged the sweep that is to be compared with it.
absl::StatusOr<int64_t> findSweep(Session &Sql, const std::string &Name,
                                  std::optional<int64_t> Judged = std::nullopt);

/// Stores a finished job as it is, unless its ID is taken.
void addFinishedJob(Session &Sql, const v1::Job &Job);

} // namespace passblame

#endif
