#include "pipelines/linked/evaluator/code/Translate.h"

#include <numeric>

using namespace llvm;

namespace passblame::evaluator {

static bool namesBlocks(const Op &O) {
  return O.isTerminator() || O.Opcode == Instruction::PHI;
}

static uint64_t hashAlone(const Op &O) {
  uint64_t Hash = mix(mix(O.Opcode, O.Kind), O.Result.Type->Hash);
  Hash = mix(mix(Hash, std::bit_cast<uint32_t>(O.Has)), O.Align);
  Hash = mix(Hash, O.Aliasing.IsInvariant);
  for (const void *Shared : std::initializer_list<const void *>{
           O.Site, O.Metadata, O.Aliasing.Type, O.Aliasing.Scopes,
           O.Aliasing.NoAlias})
    if (Shared)
      Hash = mix(Hash, std::bit_cast<uintptr_t>(Shared));
  if (!namesBlocks(O))
    for (int64_t Number : O.Numbers)
      Hash = mix(Hash, Number);
  return Hash;
}

uint64_t hashOps(Code &Body) {
  // What makes each slot. A parameter stands for itself.
  std::vector<uint64_t> Makers(Body.Slots + 1);
  std::iota(Makers.begin(), Makers.end(), 1);
  std::vector<uint64_t> Alone;
  for (const Op &O : Body.Ops) {
    uint64_t Hash = hashAlone(O);
    for (const Operand &Each : O.Operands)
      if (Each.IsConstant)
        for (const Lane &Part :
             ArrayRef(Body.Constants).slice(Each.Slot, Each.Type->size()))
          Hash = mix(Hash, Part);
    Alone.push_back(Hash);
    if (O.Result.Type->size())
      Makers[O.Result.Slot] = Hash;
  }

  uint64_t Whole = mix(Body.Result->Hash, Body.MayUseNull);
  for (const Operand &Parameter : Body.Parameters)
    Whole = mix(Whole, Parameter.Type->Hash);
  for (auto [O, Hash] : zip(Body.Ops, Alone)) {
    O.Hash = Hash;
    for (const Operand &Each : O.Operands) {
      O.Hash = mix(O.Hash, Each.IsConstant ? 0 : Makers[Each.Slot]);
      Whole =
          mix(mix(Whole, Each.Type->Hash), Each.Slot << 1 | Each.IsConstant);
    }
    if (O.isTerminator())
      for (int64_t Next : O.Numbers)
        O.Hash = mix(O.Hash, Alone[Body.BlockStarts[Next]]);
    for (int64_t Number : O.Numbers)
      Whole = mix(Whole, Number);
    Whole = mix(Whole, O.Hash);
  }
  return Whole;
}

} // namespace passblame::evaluator
