#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_EXECUTION_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_EXECUTION_H

#include "proto/run.pb.h"

#include "llvm/ADT/StringRef.h"

#include <optional>

namespace passblame {

/// Identifies a pass. The strings outlive the run's current stage.
struct PassName {
  llvm::StringRef Pass;
  llvm::StringRef Label;
  /// As in v1::Finding.
  std::optional<unsigned> Instance;
};

/// One run of one pass on a module, SCC, function or loop.
struct Execution {
  PassName Name;
  v1::Reach Reach = v1::REACH_FUNCTION;
  bool OnMachineCode = false;
  /// Some of llc's passes, such as global-merge, do all their work in
  /// doInitialization(). That is an execution, but it does not count as an
  /// occurrence of the pass.
  bool Initializes = false;
  /// It writes the machine code of its function.
  bool Emits = false;
  /// In the optimiser: its unit is one loop of the function.
  bool OnLoop = false;
  /// PassTracker fills in the remaining fields.
  unsigned Ordinal = 0;
  unsigned Occurrence = 0;
  /// The number for -opt-bisect-limit, counted through both stages. The offset
  /// is how many of those numbers the optimiser used.
  unsigned BisectLimit = 0, BisectOffset = 0;
};

/// Returns a finding in which only the location is filled in.
v1::Finding siteOf(const Execution &At, v1::Twin Twin, v1::Tool Stage);

} // namespace passblame

#endif
