// Looks up jobs and findings. An ID may be abbreviated. The result is
// NotFound if no ID starts that way, and InvalidArgument if several do.

#ifndef PASSBLAME_STORAGE_QUERIES_H
#define PASSBLAME_STORAGE_QUERIES_H

#include "proto/job.pb.h"
#include "storage/Database.h"

namespace passblame {

absl::StatusOr<v1::Job> getJob(Database &Db, const std::string &Id);
absl::StatusOr<v1::JobList> listJobs(Database &Db, const v1::Page &Page);

/// The unfinished jobs of the processes that are alive.
struct Queue {
  int64_t Waiting = 0;
  v1::JobList Running;
};
absl::StatusOr<Queue> readQueue(Database &Db);

absl::StatusOr<v1::Sighting> getFinding(Database &Db, const std::string &Id);
absl::StatusOr<v1::FindingList> listFindings(Database &Db, const v1::Page &Page,
                                             const v1::Filter &Wanted);

} // namespace passblame

#endif
