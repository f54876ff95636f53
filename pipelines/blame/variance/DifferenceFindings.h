#ifndef PASSBLAME_PIPELINES_BLAME_VARIANCE_DIFFERENCEFINDINGS_H
#define PASSBLAME_PIPELINES_BLAME_VARIANCE_DIFFERENCEFINDINGS_H

#include "pipelines/blame/variance/RunPair.h"

namespace passblame {

/// Adds a finding for each pass that starts a difference in the functions
/// \p Differing: a variance if \p Traced are twins, and else nondeterminism.
void blameDifferences(Investigation &Inv, RunPair Traced,
                      const Names &Differing);

} // namespace passblame

#endif
