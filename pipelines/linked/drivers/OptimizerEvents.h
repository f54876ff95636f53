#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_OPTIMIZEREVENTS_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_OPTIMIZEREVENTS_H

#include "pipelines/linked/drivers/PassTracker.h"

#include "llvm/ADT/Any.h"

namespace llvm {
class PassInstrumentationCallbacks;
} // namespace llvm

namespace passblame {

/// Turns the new pass manager's callbacks into events.
class OptimizerEvents {
public:
  OptimizerEvents(PassTracker &Tracker,
                  llvm::PassInstrumentationCallbacks &Callbacks);
  OptimizerEvents(const OptimizerEvents &) = delete;
  OptimizerEvents &operator=(const OptimizerEvents &) = delete;

  /// Ignores all later passes. Callbacks cannot be withdrawn.
  void stop() { IsListening = false; }

private:
  struct PassDescription {
    PassName Name;
    /// Whether the pass does nothing but run other passes.
    bool IsAdaptor;
  };
  struct Frame {
    PassDescription Pass;
    llvm::WeakVH On;
    /// Set once a pass that is not an adaptor has run a nested pass.
    std::optional<PassTracker::Suspended> Paused;
  };

  const PassDescription &lookUp(llvm::StringRef Label);
  void before(llvm::StringRef Label, const llvm::Any &Unit);
  void skipped(llvm::StringRef Label, const llvm::Any &Unit);
  /// \p Unit is null when the pass has deleted it.
  void after(const llvm::Any *Unit);
  void returnToEnclosing();

  PassTracker &Tracker;
  llvm::PassInstrumentationCallbacks &Callbacks;
  bool IsListening = true;
  llvm::DenseMap<std::pair<const char *, size_t>, PassDescription> Passes;
  llvm::SmallVector<Frame, 8> Stack;
};

} // namespace passblame

#endif
