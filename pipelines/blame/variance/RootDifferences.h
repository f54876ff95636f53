// A difference in one function spreads to others, as by inlining. This follows
// each difference in the output back to the pass that starts it.

#ifndef PASSBLAME_PIPELINES_BLAME_VARIANCE_ROOTDIFFERENCES_H
#define PASSBLAME_PIPELINES_BLAME_VARIANCE_ROOTDIFFERENCES_H

#include "pipelines/blame/variance/Divergence.h"
#include "pipelines/blame/variance/RunPair.h"

namespace passblame {

/// A difference that was not carried over from another function.
struct RootDifference {
  Divergence At;
  /// All the times that its function differs, which may have ended again.
  std::vector<Divergence> All;
  /// The other functions whose output differs because of it.
  Names Affected;
};

/// Finds the roots of the differences in the functions \p Differing. A function
/// without one becomes a doubt. \p Traced may be replaced by runs that look
/// more closely.
std::vector<RootDifference> findRootDifferences(Investigation &Inv,
                                                RunPair &Traced,
                                                const Names &Differing);

} // namespace passblame

#endif
