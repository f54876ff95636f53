// Collects a compiler's module after each pass that changes it.

#ifndef PASSBLAME_PIPELINES_STOCK_JUDGING_REVISIONS_H
#define PASSBLAME_PIPELINES_STOCK_JUDGING_REVISIONS_H

#include "pipelines/stock/replays/Replays.h"

namespace passblame {

struct DumpedRun {
  /// The first is the module at the start. A revision without an execution is a
  /// module that no dump accounts for, as after a pass that deletes its loop.
  v1::Revisions All;
  unsigned Executions = 0;
  /// Why there are none, if there are none.
  std::optional<v1::Reason> Failure;
};

DumpedRun dumpRevisions(const Replayer &Replay);

} // namespace passblame

#endif
