#include "pipelines/linked/evaluator/judge/Changes.h"

using namespace llvm;

namespace passblame::evaluator {

/// For each hash, how much more often it occurs before the change than after.
using Balance = DenseMap<uint64_t, int>;

/// The highest keys are reserved by the map.
static uint64_t keyOf(const Op &O) { return O.Hash >> 1; }

static uint64_t keyOf(ArrayRef<Op> Block) {
  uint64_t Hash = 0;
  for (const Op &O : Block)
    Hash = mix(Hash, O.Hash);
  return Hash >> 1;
}

static bool haveSameOperands(const Op &A, const Op &B) {
  return A.Numbers == B.Numbers &&
         std::ranges::equal(A.Operands, B.Operands, {}, &Operand::Slot,
                            &Operand::Slot);
}

std::array<Changes, 2> findChanges(const Code &Before, const Code &After) {
  std::array Codes{&Before, &After};
  std::array<Changes, 2> Found;
  Balance Blocks, Ops;
  for (auto [Body, Sign] : zip(Codes, std::array{1, -1})) {
    for (unsigned N = 0; N < Body->blocks(); ++N)
      Blocks[keyOf(Body->block(N))] += Sign;
    for (const Op &O : Body->Ops)
      Ops[keyOf(O)] += Sign;
  }
  for (auto [Body, Own, Sign] : zip(Codes, Found, std::array{1, -1})) {
    Own = {BitVector(Body->blocks()), BitVector(Body->Ops.size())};
    for (unsigned N = 0; N < Body->blocks(); ++N)
      Own.Blocks[N] = Blocks[keyOf(Body->block(N))] * Sign > 0;
    for (auto [N, O] : enumerate(Body->Ops))
      Own.Ops[N] = Own.Blocks[O.Block] && Ops[keyOf(O)] * Sign > 0;
  }
  if (Found[0].Blocks.any() || Found[1].Blocks.any())
    return Found;

  // The blocks are alike, so the change is in what leads to what.
  for (auto [N, Old, New] : enumerate(Before.Ops, After.Ops))
    if (!haveSameOperands(Old, New)) {
      Found[0].Ops[N] = Found[1].Ops[N] = true;
      Found[0].Blocks[Old.Block] = Found[1].Blocks[New.Block] = true;
    }
  if (Found[0].Blocks.none())
    for (Changes &Own : Found)
      Own.Blocks.set();
  return Found;
}

} // namespace passblame::evaluator
