#ifndef PASSBLAME_PIPELINES_BLAME_HISTORY_H
#define PASSBLAME_PIPELINES_BLAME_HISTORY_H

#include "pipelines/blame/Runner.h"

namespace passblame {

/// The twin whose executions \p Finding counts. \p First stands for both.
v1::Twin countedIn(const v1::Finding &Finding, v1::Twin First);

/// Fills in what led up to each finding, with one more run of each twin that
/// has any. A variance comes with its twin, and with a step for each time that
/// the twins parted or met. Any other finding of both twins is from \p First.
void addHistories(std::vector<v1::Finding> &Findings, v1::Twin First,
                  Runner &Runs);

} // namespace passblame

#endif
