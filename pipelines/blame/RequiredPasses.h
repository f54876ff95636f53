#ifndef PASSBLAME_PIPELINES_BLAME_REQUIREDPASSES_H
#define PASSBLAME_PIPELINES_BLAME_REQUIREDPASSES_H

#include "pipelines/blame/Runner.h"

namespace passblame {

/// Some of llc's passes, such as instruction selection, take a number of
/// -opt-bisect-limit and run all the same. This clears the number of their
/// findings. \p First is the twin for the findings that both twins have.
void unnumberRequiredPasses(std::vector<v1::Finding> &Findings, v1::Twin First,
                            Runner &Runs);

} // namespace passblame

#endif
