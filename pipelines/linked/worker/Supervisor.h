#ifndef PASSBLAME_PIPELINES_LINKED_WORKER_SUPERVISOR_H
#define PASSBLAME_PIPELINES_LINKED_WORKER_SUPERVISOR_H

#include "pipelines/linked/worker/Job.h"

namespace passblame {

/// Forks a job and does for it what the sandbox forbids: passes its messages to
/// \p Daemon, starts fresh processes, and kills it when it stands still.
v1::Answer supervise(const LoadedTask &Work, const Socket &Daemon);

/// Ends the worker and everything that its job started. Safe in a signal
/// handler.
[[noreturn]] void shutDown(int Signal = 0);

} // namespace passblame

#endif
