#ifndef PASSBLAME_PIPELINES_BLAME_VARIANCE_H
#define PASSBLAME_PIPELINES_BLAME_VARIANCE_H

#include "pipelines/blame/Runner.h"

namespace passblame {

/// Compares the outputs of two finished twins, and finds the pass behind each
/// difference. A function that already has a finding in \p Found gets no other.
void blameVariance(const v1::Request &Request, const Run &Plain,
                   const Run &Debug, Runner &Runs, Outcome &Found);

} // namespace passblame

#endif
