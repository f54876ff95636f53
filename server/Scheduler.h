// Stores admitted jobs, and queues them. The database holds their state, so
// other processes can watch and cancel them too.

#ifndef PASSBLAME_SERVER_SCHEDULER_H
#define PASSBLAME_SERVER_SCHEDULER_H

#include "server/Admission.h"

namespace passblame {

/// A retry gets the job that its first try has made. A sweep passes
/// \p OnSweepJobEnd, and its jobs wait behind all others. That function is
/// called on another thread, unless the returned job is finished already.
absl::StatusOr<v1::Job>
submitJob(ServerState &State, const AdmittedJob &Admitted,
          const std::function<void()> &OnSweepJobEnd = nullptr);

/// Stores a job that has its report already.
absl::StatusOr<v1::Job> recordJob(ServerState &State, const v1::Job &Finished);

/// Cancels a job, whether it waits or runs, and returns it.
absl::StatusOr<v1::Job> stopJob(ServerState &State, const std::string &Id);

/// Queues the jobs that an earlier daemon has left unfinished.
absl::Status resumeJobs(ServerState &State);

} // namespace passblame

#endif
