// A job's life: queued, running, then done or cancelled. Each step is one
// transaction, and a finished job never changes.

#ifndef PASSBLAME_STORAGE_JOBS_H
#define PASSBLAME_STORAGE_JOBS_H

#include "proto/job.pb.h"
#include "storage/Database.h"

#include <optional>
#include <vector>

namespace passblame {

/// Stores \p New and returns its ID, which is random unless \p New has one. A
/// job with a report is stored as done, and its result is never reused. Any
/// other is queued, and belongs to this process. Returns AlreadyExists if the
/// ID is taken.
absl::StatusOr<std::string> addJob(Database &Db, v1::Job New);

/// Returns false if the job was cancelled while it waited.
absl::StatusOr<bool> startJob(Database &Db, const std::string &Id);

/// Finishes the job with the result that is stored under one of \p Keys, if
/// there is one.
absl::StatusOr<bool> reuseResult(Database &Db, const std::string &Id,
                                 const std::vector<std::string> &Keys);

/// With a \p Key, later jobs can reuse the result.
absl::Status finishJob(Database &Db, const std::string &Id,
                       const v1::Report &Report,
                       const std::optional<std::string> &Key);

absl::Status cancelJob(Database &Db, const std::string &Id);

/// Whether the process that has to run the job is gone.
absl::StatusOr<bool> isOrphaned(Database &Db, const std::string &Id);

/// Cancels the jobs of embedded services that are gone. Nobody waits for them,
/// and their plugins were never allowed by a daemon's operator. Readers call
/// this, so it does nothing if it would have to wait for another writer.
void cancelAbandonedJobs(Database &Db);

/// Queues this owner's unfinished jobs again. Returns their IDs, oldest first.
absl::StatusOr<std::vector<std::string>> recoverJobs(Database &Db);

} // namespace passblame

#endif
