#ifndef PASSBLAME_PIPELINES_BLAME_VERDICT_H
#define PASSBLAME_PIPELINES_BLAME_VERDICT_H

#include "pipelines/blame/Investigation.h"

namespace passblame {

/// Completes the report from the findings and the doubts. \p Rejected is what
/// cut the checks short, if anything did.
void giveVerdict(Investigation &Inv, const Rejection &Rejected);

/// Whether the same request would get the same verdict again. Limits depend on
/// the machine and its load, and chance does not repeat.
bool isReusable(const Investigation &Inv);

} // namespace passblame

#endif
