// Runs a function before and after a change on one input. The two runs go side
// by side, and are compared at each unknown call and at the end.
//
// An unknown call need not return. So the runs count up to the last such call,
// even if the one before the change later has undefined behaviour, or cannot be
// followed.

#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_JUDGE_TRIAL_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_JUDGE_TRIAL_H

#include "pipelines/linked/evaluator/judge/Refinement.h"
#include "pipelines/linked/evaluator/judge/UnknownCalls.h"

namespace passblame::evaluator {

/// What to call.
struct Subject {
  const Symbol &Before, &After;
  Start From = Start::AnyTime;
  /// The change adds, removes or annotates no call of a library function. If it
  /// does, it may rest on what LLVM knows of them.
  bool KeepsLibraryCalls = false;
};

class Trial {
public:
  Trial(const Snapshot &Module, const Subject &Called, World &Outside);

  struct Outcome {
    std::optional<Mismatch> Found;
    /// Why the runs were not compared to their end.
    v1::Obstacle Obstacle = v1::OBSTACLE_UNSPECIFIED;
  };
  /// Calls \p Agreed each time that the runs have agreed so far. \p Fuel is for
  /// the run before the change.
  Outcome run(const Input &Given, uint64_t Fuel, bool ChecksAliasing,
              llvm::function_ref<void()> Agreed = nullptr);
  /// Whether the latest mismatch is one that no later undefined behaviour
  /// excuses. This goes on with the run before the change.
  bool isProof(const Mismatch &Found);
  /// Returns the latest input with objects that are as small and as little
  /// aligned as the code before the change allows, if that could matter.
  std::optional<Input> tightened();
  /// The work of the latest run, in steps.
  uint64_t cost() const;
  bool madeCalls() const { return Calls.wereMade(); }

  const Snapshot &Module;
  const Subject &Called;
  World &Outside;
  Machine Before, After;

private:
  void start();
  std::optional<Mismatch> compare();
  bool areAtSameCall() const;
  bool reliesOnLibrary() const;

  Refinement Compared;
  UnknownCalls Calls;
};

} // namespace passblame::evaluator

#endif
