// A variance takes a dozen replays. If the twins part only in the code
// generator, those can start there, with only the functions that differ.

#ifndef PASSBLAME_PIPELINES_BLAME_VARIANCE_SHORTCUT_H
#define PASSBLAME_PIPELINES_BLAME_VARIANCE_SHORTCUT_H

#include "pipelines/blame/variance/RunPair.h"

#include <span>

namespace passblame {

/// Has \p Spec, which is for a whole run, record what a shortcut needs.
void prepareShortcut(const Investigation &Inv, v1::RunSpec &Spec);

/// Returns \p Specs, which replay \p Twins, without the optimiser if the twins
/// have recorded its output.
SpecPair withoutOptimizer(SpecPair Specs, const RunPair &Twins);

/// Returns the twins again, with code for only the functions that differ.
/// Nothing unless that code is the same as in \p Twins, and the difference
/// starts in the code generator. \p First are the first runs.
std::optional<RunPair> takeShortcut(Investigation &Inv, const RunPair &Twins,
                                    const RunPair &First);

/// A spec for a replay of \p Twin that looks only at the functions of \p Found.
v1::RunSpec specForFindings(const Investigation &Inv, v1::Twin Twin,
                            std::span<v1::Finding *const> Found);

} // namespace passblame

#endif
