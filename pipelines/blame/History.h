#ifndef PASSBLAME_PIPELINES_BLAME_HISTORY_H
#define PASSBLAME_PIPELINES_BLAME_HISTORY_H

#include "pipelines/blame/Investigation.h"

namespace passblame {

/// The twin whose executions \p Finding counts. A variance names it in its
/// history. Any other finding of both twins is from the twin \p First.
v1::Twin countedIn(const v1::Finding &Finding, v1::Twin First);

/// Fills in what led up to each finding, with one more run of each twin that
/// has any. The history of a variance already has a step for each time that the
/// twins parted or met.
void addHistories(Investigation &Inv, v1::Twin First);

} // namespace passblame

#endif
