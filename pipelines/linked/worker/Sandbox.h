#ifndef PASSBLAME_PIPELINES_LINKED_WORKER_SANDBOX_H
#define PASSBLAME_PIPELINES_LINKED_WORKER_SANDBOX_H

#include "pipelines/linked/drivers/SideFiles.h"
#include "proto/worker.pb.h"

#include "llvm/Support/Error.h"

namespace passblame {

/// Compiles the system call filter, once for all jobs.
void prepareSandbox();

/// Confines this process and its children permanently. They get the time and
/// memory limits of \p Task, and cannot open, execute, connect or signal. A
/// refusal is written to the crash record. \p Files has to outlive them.
llvm::Error enterSandbox(const v1::Task &Task, const SideFiles &Files);

} // namespace passblame

#endif
