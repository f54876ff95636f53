// Explains why a job or a run exited early, in its parent process.

#ifndef PASSBLAME_PIPELINES_LINKED_WORKER_EXITANALYSIS_H
#define PASSBLAME_PIPELINES_LINKED_WORKER_EXITANALYSIS_H

#include "pipelines/linked/drivers/CrashRecord.h"
#include "proto/run.pb.h"

#include <optional>

namespace passblame {

/// How a child ended.
struct ChildExit {
  const CrashRecord &Record;
  /// The status from waitpid().
  int Status = 0;
  /// The end of the child's standard output and standard error.
  std::string Log;
};

/// Reads the crash record of a child that exited early. The result has either a
/// failure or a reason.
v1::RunResult analyzeExit(const ChildExit &Child, const v1::Request &Request);

/// Returns a reason if the sandbox refused the child something. LLVM
/// often continues without a file, so this applies even if the child finished.
std::optional<v1::Reason> sandboxDenial(const ChildExit &Child);

} // namespace passblame

#endif
