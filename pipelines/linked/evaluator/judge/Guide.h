// Watches one side of the trials. It notes which blocks they reach, and
// suggests changes to the input that would take a comparison the other way.

#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_JUDGE_GUIDE_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_JUDGE_GUIDE_H

#include "pipelines/linked/evaluator/judge/Changes.h"
#include "pipelines/linked/evaluator/machine/Machine.h"

namespace passblame::evaluator {

/// A change to one draw of the latest input.
struct Lead {
  uint64_t Key = 0;
  Pick Instead;
  /// The block of the watched function where it is meant to have an effect.
  unsigned Block = 0;
  /// How often the same aim has been tried before.
  unsigned Tries = 0;
  /// It tries an edge case of a changed instruction, which is reached already.
  bool IsEdgeCase = false;
};

class Guide final : public Observer {
public:
  Guide(const Code &Watched, Changes Changed, const World &Outside);

  void beginRun();
  /// Counts the blocks of the run so far as judged.
  void agree();
  /// Suggests how the run might get past what has halted it.
  void avoid(const Halt &Why);
  void executes(const Machine &In, const Op &Next) override;
  void decides(const Op &At, const Lane &Decision) override;

  bool hasJudgedChange() const { return Judged.anyCommon(Changed.Blocks); }
  bool hasJudgedAll() const { return !Changed.Blocks.test(Judged); }
  /// How many branches lead from \p Block to a change that is not yet judged.
  unsigned distance(unsigned Block);
  static constexpr unsigned Unreachable = 1000;

  /// The rest is about the latest run.
  std::vector<Lead> Leads;
  /// The draws, from 1, that the changed instructions have had as operands.
  llvm::SmallVector<uint32_t, 16> Feeds;
  bool HasEnteredChange = false, HasJudgedChange = false, HasJudgedMore = false;

private:
  /// What an instruction has done so far, and how often another was tried.
  struct Goal {
    uint64_t Outcomes = 0;
    uint8_t Tries = 0;
    uint32_t LastRun = 0;
  };
  /// Returns the goal if it may be tried again.
  Goal *pursue(Goal &Aim);
  void compares(const Op &At, const Lane &A, const Lane &B, bool IsChanged);
  void markEdgeCases(size_t First);
  void strains(const Machine &In, const Op &At);
  void switches(const Machine &In, const Op &At, bool IsWatched);
  void suggest(const Lane &From, const llvm::APInt &To, unsigned Tries,
               unsigned Block);
  void suggestPointer(const Lane &From, const Lane &Other, unsigned Tries);

  const Code &Watched;
  const Changes Changed;
  const World &Outside;
  llvm::BitVector Judged;
  std::vector<llvm::SmallVector<unsigned, 2>> Predecessors;
  /// Empty when it is out of date.
  std::vector<unsigned> Distances;
  llvm::DenseMap<const Op *, Goal> Goals, Strained;
  llvm::DenseMap<uint64_t, Goal> Halts;

  uint32_t Run = 0;
  /// A large change has too many to try them all.
  unsigned EdgeCasesLeft = 16;
  unsigned Current = 0;
  llvm::BitVector Entered;
  /// The blocks that have been entered since the runs last agreed.
  llvm::SmallVector<unsigned, 32> Pending;
};

} // namespace passblame::evaluator

#endif
