#ifndef PASSBLAME_PIPELINES_STOCK_REPLAYS_TRACES_H
#define PASSBLAME_PIPELINES_STOCK_REPLAYS_TRACES_H

#include "pipelines/stock/replays/Replays.h"

namespace passblame {

/// Makes the run for RunSpec.Recording.traces and snapshots, from the dumps
/// before and after each pass.
v1::RunResult traceFunctions(const Replayer &Replay, const v1::RunSpec &Spec);

} // namespace passblame

#endif
