#ifndef PASSBLAME_PIPELINES_BLAME_VARIANCE_VARIANCE_H
#define PASSBLAME_PIPELINES_BLAME_VARIANCE_VARIANCE_H

#include "pipelines/blame/Runner.h"

namespace passblame {

/// Blames every difference between the outputs of the twins, but for those that
/// a pass is meant to make. Both runs have reached the end.
void compareTwinOutputs(const v1::Request &Request, const Run &Plain,
                        const Run &Debug, Runner &Runs, Outcome &Found,
                        v1::Report &Report);

} // namespace passblame

#endif
