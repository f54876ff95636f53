#ifndef PASSBLAME_PIPELINES_BLAME_VARIANCE_NONDETERMINISM_H
#define PASSBLAME_PIPELINES_BLAME_VARIANCE_NONDETERMINISM_H

#include "pipelines/blame/variance/RunPair.h"

namespace passblame {

/// Twins can differ by chance, and not because of debug info. \p Traced is a
/// replay of \p First. This blames the functions in which it differs from
/// itself in a fresh process, and takes them out of \p Differing.
void blameNondeterminism(Investigation &Inv, const Run &First,
                         const Run &Traced, Names &Differing);

} // namespace passblame

#endif
