#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_EXECUTION_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_EXECUTION_H

#include "proto/worker.pb.h"

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace passblame {

/// A pass. The strings outlive the run's current stage.
struct PassName {
  llvm::StringRef Pass;
  llvm::StringRef Label;
  /// As in v1::Finding.
  std::optional<unsigned> Instance;
};

/// One pass at work on one unit.
struct Execution {
  PassName Name;
  v1::Reach Reach = v1::REACH_FUNCTION;
  bool OnMachineCode = false;
  /// Some of llc's passes, such as global-merge, do all their work as they are
  /// initialised. That is an execution, but not one of the pass's turns.
  bool Initializes = false;
  /// The rest is filled in by the timeline.
  unsigned Ordinal = 0;
  unsigned Occurrence = 0;
  /// Counted through both stages. The offset is the optimiser's share.
  unsigned BisectLimit = 0, BisectOffset = 0;
};

/// A finding that says only where.
v1::Finding siteOf(const Execution &At, v1::Twin Twin, v1::Tool Stage);

} // namespace passblame

#endif
