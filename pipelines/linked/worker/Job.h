#ifndef PASSBLAME_PIPELINES_LINKED_WORKER_JOB_H
#define PASSBLAME_PIPELINES_LINKED_WORKER_JOB_H

#include "pipelines/linked/worker/Sandbox.h"
#include "proto/worker.pb.h"
#include "support/process/Socket.h"

namespace passblame {

/// A task with the content of its files.
struct LoadedTask {
  v1::Task Task;
  std::string Module;
  SideFiles Files;
};

/// The body of a job's process: enters the sandbox, reads the options and the
/// module, and sends the answer to \p Worker.
void doJob(const LoadedTask &Work, const Socket &Worker);

} // namespace passblame

#endif
