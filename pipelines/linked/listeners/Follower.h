#ifndef PASSBLAME_PIPELINES_LINKED_LISTENERS_FOLLOWER_H
#define PASSBLAME_PIPELINES_LINKED_LISTENERS_FOLLOWER_H

#include "pipelines/linked/drivers/PassTracker.h"
#include "pipelines/linked/evaluator/code/Snapshot.h"

namespace passblame {

/// Keeps the evaluator's snapshot up to date as passes run. Functions that have
/// become machine code keep the last IR that they had.
class Follower {
public:
  explicit Follower(const PassTracker &Tracker) : Tracker(Tracker) {}

  void beginStage();
  /// Takes in what has changed outside any pass, or outside a pass's own unit.
  void before(const Execution &Next);
  /// Leaves what \p Last has changed between the two sides of the snapshot.
  void after(const Execution &Last);

  /// Null before the first stage.
  evaluator::Snapshot *snapshot() { return Copy ? &*Copy : nullptr; }

private:
  void follow(const Execution &Now);
  /// Returns whether \p F has changed.
  bool follow(const llvm::Function &F);
  void copyAll();

  const PassTracker &Tracker;
  const llvm::Module *Followed = nullptr;
  std::optional<evaluator::Snapshot> Copy;
  llvm::DenseMap<const llvm::Function *, uint64_t> Stamps;
  uint64_t GlobalsStamp = 0;
  /// What was stamped after the previous pass needs no stamp before the next.
  const llvm::Function *JustFollowed = nullptr;
  bool AllIsFollowed = false;
};

} // namespace passblame

#endif
