#include "pipelines/linked/evaluator/code/Translate.h"

#include "llvm/IR/Metadata.h"

#include <numeric>

using namespace llvm;

namespace passblame::evaluator {

static bool namesBlocks(const Op &O) {
  return O.isTerminator() || O.Opcode == Instruction::PHI;
}

static uint64_t hashAlone(const Op &O) {
  uint64_t Hash = mix(mix(O.Opcode, O.Kind), O.Result.Type->Hash);
  Hash = mix(mix(Hash, std::bit_cast<uint32_t>(O.Has)), O.Align);
  Hash = mix(mix(Hash, O.Aliasing.IsInvariant), O.Unseen);
  if (O.Site)
    Hash = mix(Hash, O.Site->Hash);
  if (O.Metadata)
    Hash = mix(Hash, O.Metadata->hash());
  // Equal type tags are one node, even in two modules of a context.
  Hash = mix(Hash, std::bit_cast<uintptr_t>(O.Aliasing.Type));
  for (const MDNode *Scopes : {O.Aliasing.Scopes, O.Aliasing.NoAlias})
    Hash = mix(Hash, Scopes ? Scopes->getNumOperands() + 1 : 0);
  if (!namesBlocks(O))
    for (int64_t Number : O.Numbers)
      Hash = mix(Hash, Number);
  return Hash;
}

/// Each module has scopes of its own, so this numbers them as they appear.
static uint64_t hashScopes(const Code &Body) {
  DenseMap<const Metadata *, uint64_t> Numbers;
  auto NumberOf = [&](const Metadata *Node) {
    return Numbers.try_emplace(Node, Numbers.size()).first->second;
  };
  uint64_t Hash = 0;
  for (const Op &O : Body.Ops)
    for (const MDNode *Scopes : {O.Aliasing.Scopes, O.Aliasing.NoAlias}) {
      if (!Scopes)
        continue;
      for (const Metadata *Scope : Scopes->operands())
        Hash = mix(mix(Hash, NumberOf(Scope)),
                   NumberOf(cast<MDNode>(Scope)->getOperand(1)));
    }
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

  uint64_t Whole =
      mix(mix(hashScopes(Body), Body.Result->Hash), Body.MayUseNull);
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
