// What the files of this folder share: steps within a transaction.

#ifndef PASSBLAME_STORAGE_SQL_ROWS_H
#define PASSBLAME_STORAGE_SQL_ROWS_H

#include "proto/job.pb.h"
#include "storage/sql/Sql.h"
#include "support/Status.h"

#include <functional>

namespace passblame {

/// What readJob needs, of jobs joined with results.
inline constexpr const char *JobColumns =
    "jobs.id AS job_id, jobs.state, request, no_cache, cached, submitter, "
    "jobs.created_at, finished_at, report, "
    "(SELECT group_concat(name || '=' || value, char(10)) FROM labels "
    "WHERE labels.job = jobs.number) AS labels";

v1::Job readJob(Query &Row);
/// With the job of that number, or else with the first that saw it.
absl::StatusOr<v1::Sighting>
readFinding(Session &Sql, const std::string &Id,
            std::optional<int64_t> Job = std::nullopt);

/// The number of the one row of the table \p Noun + "s" whose ID starts with \p
/// Id.
absl::StatusOr<int64_t> findRow(Session &Sql, const std::string &Noun,
                                const std::string &Id);

/// The number of a sweep, which is named as in v1::SweepQuery. For a baseline,
/// \p Judged is the sweep to be held against it.
absl::StatusOr<int64_t> findSweep(Session &Sql, const std::string &Name,
                                  std::optional<int64_t> Judged = std::nullopt);

/// Stores a finished job as it is, unless its ID is taken.
void addFinishedJob(Session &Sql, const v1::Job &Job);

/// A page token is a number; \p First stands for the empty one.
absl::StatusOr<int64_t> pageStart(const v1::Page &Page, int64_t First);
uint32_t pageSize(const v1::Page &Page);
/// Has \p Add take each row of one page, and tell its size. Returns the next
/// page's token: the `number` of the last row taken, or none at the end.
std::string takePage(Query &Rows, const v1::Page &Page,
                     const std::function<size_t()> &Add);
/// Well below the 4 MiB that a gRPC client accepts by default.
inline constexpr size_t MaxPageBytes = size_t{1} << 20;

} // namespace passblame

#endif
