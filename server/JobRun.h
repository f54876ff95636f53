#ifndef PASSBLAME_SERVER_JOBRUN_H
#define PASSBLAME_SERVER_JOBRUN_H

#include "server/ServerState.h"

namespace passblame {

/// The keys under which a stored result would answer a job.
using KeyList = std::vector<std::string>;

/// Runs a queued job on this thread, and stores its report.
void runJob(ServerState &State, const std::string &Id, const KeyList &Reusable,
            const std::stop_token &Stop);

/// Finishes a job as inconclusive.
absl::Status failJob(Database &Db, const std::string &Id,
                     const absl::Status &Why);

} // namespace passblame

#endif
