// Plays the functions that the module does not define. The input decides what
// each call does, within the attributes that it has before the pass, and both
// runs get the same answer.

#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_JUDGE_UNKNOWNCALLS_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_JUDGE_UNKNOWNCALLS_H

#include "pipelines/linked/evaluator/machine/Machine.h"

namespace passblame::evaluator {

class UnknownCalls {
public:
  explicit UnknownCalls(World &Outside) : Outside(Outside) {}

  void reset() {
    Counts.clear();
    ExceptionType.reset();
  }
  bool wereMade() const { return !Counts.empty(); }
  /// Answers the call that \p Before waits for, and that of \p After unless it
  /// is null. Returns false if the call never returns.
  bool answer(Machine &Before, Machine *After);

private:
  bool unwinds(Machine &Before, uint64_t Key, Place Where);
  void writeArguments(Machine &Before, Machine *After, const Content &Writer);
  void writeElsewhere(Machine &Before, Machine *After, const Content &Writer);
  Lanes result(const Call &Made, uint64_t Key, Place Where);

  World &Outside;
  /// How often each function has been called.
  llvm::SmallDenseMap<ObjectId, unsigned, 16> Counts;
  /// All exceptions of a run have one type, so none has to be told from
  /// another.
  std::optional<ObjectId> ExceptionType;
};

} // namespace passblame::evaluator

#endif
