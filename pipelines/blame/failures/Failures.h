#ifndef PASSBLAME_PIPELINES_BLAME_FAILURES_FAILURES_H
#define PASSBLAME_PIPELINES_BLAME_FAILURES_FAILURES_H

#include "pipelines/blame/Runner.h"

#include "llvm/ADT/ArrayRef.h"

namespace passblame {

/// Turns the failures of \p Twins into findings, each one confirmed by a
/// replay. A function gets one finding, from the first twin in which it fails.
void blameFailures(const v1::Request &Request, llvm::ArrayRef<Run> Twins,
                   Runner &Runs, Outcome &Found);

/// The same for the failures of \p Further that none of \p Twins has.
void blameFurtherFailures(const v1::Request &Request, const Run &Further,
                          llvm::ArrayRef<Run> Twins, Runner &Runs,
                          Outcome &Found);

} // namespace passblame

#endif
