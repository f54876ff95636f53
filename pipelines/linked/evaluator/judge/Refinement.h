// Compares two runs that have come to the same point. What the run after the
// pass shows has to be among the things that the run before it allows.

#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_JUDGE_REFINEMENT_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_JUDGE_REFINEMENT_H

#include "pipelines/linked/evaluator/machine/Machine.h"

namespace passblame::evaluator {

struct Mismatch {
  v1::Difference Is = v1::DIFFERENCE_UNSPECIFIED;
  /// The argument, and the lane of it or of the result.
  unsigned Argument = 0, Element = 0;
  /// For memory: where it is before the pass.
  std::optional<Lane> Address;
  Field Type;
  Lane Before, After;
  /// For an action: the volatile accesses differ.
  bool IsVolatile = false;
};

class Refinement {
public:
  Refinement(Machine &Before, Machine &After, World &Outside,
             const llvm::DataLayout &Layout)
      : Before(Before), After(After), Outside(Outside), Layout(Layout) {}

  /// Both runs are at a call of the same function.
  std::optional<Mismatch> atCall();
  /// Both have returned a value of \p Type, or both have unwound.
  std::optional<Mismatch> atEnd(const Shape &Type);

  /// A value was unknown, so a difference may have gone unseen.
  bool WasVague = false;

private:
  /// An object that both runs do not share, or the copy of a byval argument.
  struct Pair {
    Lane Before, After;
    std::optional<uint64_t> Size;
  };

  bool refines(const Lane &Old, const Lane &New, bool IsFollowed);
  bool refinesOwnPointer(const Lane &Old, const Object &Of, const Lane &New,
                         bool IsFollowed);
  std::optional<Mismatch> compareVolatiles();
  std::optional<Mismatch>
  compareMemory(llvm::function_ref<bool(const Object &)> IsSeen);
  std::optional<Mismatch> compareContents(const Pair &Both);
  /// Compares the bytes from \p Begin to \p End after the two addresses.
  std::optional<Mismatch> compareBytes(const Lane &Old, const Lane &New,
                                       int64_t Begin, int64_t End);
  Lane read(Machine &In, const Lane &Address, const Field &Type);
  Mismatch describe(const Lane &Old, const Lane &New);

  Machine &Before, &After;
  World &Outside;
  const llvm::DataLayout &Layout;

  /// Whether the pointers in memory lead to more that is seen.
  bool FollowsMemory = false;
  llvm::SmallVector<Pair, 4> Pairs;
  /// The shared objects that a pointer leads to, each with that one's basis.
  llvm::SmallDenseMap<ObjectId, uint32_t, 8> Reached;
};

/// Whether a function that the module does not define could get at \p Of
/// without being given a pointer.
bool isPublic(const Object &Of, const World &Outside);

} // namespace passblame::evaluator

#endif
