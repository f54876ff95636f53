#ifndef PASSBLAME_PIPELINES_WORKER_SANDBOX_H
#define PASSBLAME_PIPELINES_WORKER_SANDBOX_H

#include "proto/worker.pb.h"

#include "llvm/ADT/StringMap.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace passblame {

/// The only files that a job can open, by name.
using SideFiles = llvm::StringMap<std::string>;

/// Compiles the system call filter, once for all jobs.
void prepareSandbox();

/// Confines this process and its children for good: they get the time and
/// memory of \p Task, and cannot open, execute, connect or signal. A refusal
/// is noted in the black box. \p Files has to outlive them.
llvm::Error enterSandbox(const v1::Task &Task, const SideFiles &Files);

/// One of those files, if the request has it.
std::optional<llvm::MemoryBufferRef> sideFile(llvm::StringRef Name);

} // namespace passblame

#endif
