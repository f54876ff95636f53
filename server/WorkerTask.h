#ifndef PASSBLAME_SERVER_WORKERTASK_H
#define PASSBLAME_SERVER_WORKERTASK_H

#include "server/Dispatch.h"

namespace passblame {

/// Runs \p Request on a worker of the pool, and on another if that one dies.
absl::StatusOr<TaskResult> runOnWorker(ServerState &State,
                                       const v1::Request &Request,
                                       const TaskStreams &Streams);

} // namespace passblame

#endif
