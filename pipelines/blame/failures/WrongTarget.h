// A module that was made for another target than the one that it is given.

#ifndef PASSBLAME_PIPELINES_BLAME_FAILURES_WRONGTARGET_H
#define PASSBLAME_PIPELINES_BLAME_FAILURES_WRONGTARGET_H

#include "pipelines/blame/Runner.h"

#include "llvm/Support/Error.h"

namespace passblame {

struct Input;

void noteMisfits(const Input &In, v1::Report &Report);

/// Rejects the input if that, and no pass, is why \p First crashes.
llvm::Error checkTargetFits(const Input &In, const Run &First, Runner &Runs);

} // namespace passblame

#endif
