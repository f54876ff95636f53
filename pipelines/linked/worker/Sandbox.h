#ifndef PASSBLAME_PIPELINES_LINKED_WORKER_SANDBOX_H
#define PASSBLAME_PIPELINES_LINKED_WORKER_SANDBOX_H

#include "pipelines/linked/drivers/SideFiles.h"
#include "proto/worker.pb.h"

#include "llvm/Support/Error.h"

namespace passblame {

/// Compiles the system call filter, once for all jobs.
void prepareSandbox();

/// Confines this process and its children for good: they get the time and
/// memory of \p Task, and cannot open, execute, connect or signal. A refusal
/// is noted in the black box. \p Files has to outlive them.
llvm::Error enterSandbox(const v1::Task &Task, const SideFiles &Files);

} // namespace passblame

#endif
