// Decides whether the server takes a request, before anything is stored.

#ifndef PASSBLAME_SERVER_ADMISSION_H
#define PASSBLAME_SERVER_ADMISSION_H

#include "server/Keys.h"
#include "server/Requests.h"
#include "server/ServerState.h"

namespace passblame {

/// Returns Unavailable once the server is stopping.
absl::Status checkOpen(const ServerState &State);
/// Also returns a busy error if the queue is full.
absl::Status checkRoom(ServerState &State);

/// Checks a request that is to run here, and fills in its defaults, its
/// toolchain and the true sizes of its stored files.
absl::StatusOr<ResultKeys> admitRequest(ServerState &State,
                                        v1::Request &Request,
                                        bool HasStoredModule = true);

/// A job that has been checked, and is not stored yet.
struct AdmittedJob {
  v1::Job Job;
  ResultKeys Keys;
};
absl::StatusOr<AdmittedJob> admitJob(ServerState &State,
                                     const v1::SubmitRequest &Submission,
                                     const std::string &Submitter);

/// Turns what a client has found by itself into a finished job: a miscompile,
/// or any report of a compiler of its own.
absl::StatusOr<v1::Job> admitRecord(ServerState &State,
                                    const v1::RecordRequest &Found,
                                    const std::string &Submitter);

/// Checks the request of a job that has run elsewhere.
absl::Status admitImported(ServerState &State, v1::Job &Job,
                           const std::string &Submitter);

} // namespace passblame

#endif
