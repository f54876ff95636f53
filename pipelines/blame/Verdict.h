#ifndef PASSBLAME_PIPELINES_BLAME_VERDICT_H
#define PASSBLAME_PIPELINES_BLAME_VERDICT_H

#include "pipelines/blame/Runner.h"

#include "llvm/Support/Error.h"

namespace passblame {

struct Conclusion {
  v1::Answer Answer;
  /// The content of Report.output.
  std::string Output;
};

/// The run's verdict, if it has one.
llvm::Error endedEarly(const v1::RunResult &Result);

/// Whether a pass has done worse than to depend on debug info.
bool hasFailure(const Outcome &Found);

void takeOutput(v1::RunResult &From, Conclusion &To);
void giveVerdict(Outcome Found, v1::Report &Report);

/// Limits depend on the machine and its load, and chance does not repeat.
bool isReusable(const v1::Report &Report, const Outcome &Found);

} // namespace passblame

#endif
