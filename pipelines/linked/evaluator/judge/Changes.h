#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_JUDGE_CHANGES_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_JUDGE_CHANGES_H

#include "pipelines/linked/evaluator/code/Code.h"

#include "llvm/ADT/BitVector.h"

namespace passblame::evaluator {

/// The parts of one version of a function that the other version lacks. They
/// steer the search, and say whether an input has reached the change.
struct Changes {
  llvm::BitVector Blocks, Ops;
};

/// Returns those of \p Before and of \p After. If only the function's
/// attributes or what it names have changed, that is all of it.
std::array<Changes, 2> findChanges(const Code &Before, const Code &After);

} // namespace passblame::evaluator

#endif
