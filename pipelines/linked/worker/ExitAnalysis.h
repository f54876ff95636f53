// The ways in which a job or a run ends early, seen from its parent.

#ifndef PASSBLAME_PIPELINES_LINKED_WORKER_EXITANALYSIS_H
#define PASSBLAME_PIPELINES_LINKED_WORKER_EXITANALYSIS_H

#include "pipelines/linked/drivers/CrashRecord.h"
#include "proto/worker.pb.h"

#include <optional>

namespace passblame {

/// How a child ended.
struct ChildExit {
  const CrashRecord &Record;
  /// From waitpid.
  int Status = 0;
  /// The end of what it printed.
  std::string Log;
};

/// Reads the black box of a child that ended early, and answers with either a
/// failure or a verdict.
v1::RunResult analyzeExit(const ChildExit &Child, const v1::Request &Request);

/// The error for a child to which the sandbox refused something. LLVM often
/// goes on without a file, so this counts even if the child finished.
std::optional<std::string> sandboxDenial(const ChildExit &Child);

} // namespace passblame

#endif
