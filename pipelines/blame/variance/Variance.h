// The check debug-variance: debug info must not change the code.

#ifndef PASSBLAME_PIPELINES_BLAME_VARIANCE_VARIANCE_H
#define PASSBLAME_PIPELINES_BLAME_VARIANCE_VARIANCE_H

#include "pipelines/blame/Investigation.h"

namespace passblame {

/// Blames every difference between the outputs of the two \p Twins, but for
/// those that a pass is meant to make. A function that already has a finding
/// gets no other.
void blameVariance(Investigation &Inv, const std::vector<Run> &Twins);

} // namespace passblame

#endif
