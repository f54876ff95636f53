// Lists the properties of instructions, functions and globals, for both stamps
// and fingerprints. The two differ only in how they identify a type, value or
// node. A Sink is a Digest that also has type(), value(), attributes() and
// attachments().

#ifndef PASSBLAME_PIPELINES_LINKED_COMPARE_PROPERTIES_H
#define PASSBLAME_PIPELINES_LINKED_COMPARE_PROPERTIES_H

#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

namespace passblame {

/// The bits in which an instruction keeps its alignment, ordering, volatility,
/// predicate, calling convention and the like. Reading them all at once also
/// covers what a later LLVM adds.
inline unsigned packedProperties(const llvm::Instruction &I) {
  struct Access : llvm::Value {
    using Value::getSubclassDataFromValue;
  };
  return (I.*&Access::getSubclassDataFromValue)();
}

template <typename Sink> void describe(const llvm::Instruction &I, Sink &Out) {
  using namespace llvm;
  // Small fields share one word, because this runs after every pass.
  Out.words(I.getOpcode() | I.getRawSubclassOptionalData() << 8 |
            packedProperties(I) << 16 | uint64_t{I.getNumOperands()} << 32);
  Out.type(I.getType());
  for (const Value *Operand : I.operand_values())
    Out.value(Operand);
  Out.attachments(I);

  if (const auto *Call = dyn_cast<CallBase>(&I)) {
    Out.type(Call->getFunctionType());
    Out.attributes(Call->getAttributes());
    for (const CallBase::BundleOpInfo &Bundle : Call->bundle_op_infos()) {
      Out.text(Bundle.Tag->getKey());
      Out.words(Bundle.Begin, Bundle.End);
    }
  } else if (const auto *Element = dyn_cast<GetElementPtrInst>(&I)) {
    Out.type(Element->getSourceElementType());
    Out.type(Element->getResultElementType());
  } else if (const auto *Phi = dyn_cast<PHINode>(&I)) {
    for (const BasicBlock *From : Phi->blocks())
      Out.value(From);
  } else if (const auto *Slot = dyn_cast<AllocaInst>(&I)) {
    Out.type(Slot->getAllocatedType());
  } else if (const auto *Switch = dyn_cast<SwitchInst>(&I)) {
    for (const auto &Case : Switch->cases())
      Out.value(Case.getCaseValue());
  } else if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I)) {
    for (int Lane : Shuffle->getShuffleMask())
      Out.words(Lane);
  } else if (const auto *Extract = dyn_cast<ExtractValueInst>(&I)) {
    for (unsigned Index : Extract->indices())
      Out.words(Index);
  } else if (const auto *Insert = dyn_cast<InsertValueInst>(&I)) {
    for (unsigned Index : Insert->indices())
      Out.words(Index);
  } else if (const auto *Load = dyn_cast<LoadInst>(&I)) {
    Out.words(Load->getSyncScopeID());
  } else if (const auto *Store = dyn_cast<StoreInst>(&I)) {
    Out.words(Store->getSyncScopeID());
  } else if (isa<FenceInst, AtomicCmpXchgInst, AtomicRMWInst>(I)) {
    Out.words(getAtomicSyncScopeID(&I).value_or(0));
  }
}

/// Describes everything about \p G except its name and a function's body.
template <typename Sink> void describe(const llvm::GlobalValue &G, Sink &Out) {
  using namespace llvm;
  Out.words(G.getValueID(), G.getLinkage(), G.getVisibility(),
            G.getDLLStorageClass(), G.getThreadLocalMode(), G.getUnnamedAddr(),
            G.isDSOLocal(), G.getAddressSpace(), G.getNumOperands());
  Out.type(G.getValueType());
  if (G.hasPartition())
    Out.text(G.getPartition());
  if (G.hasSanitizerMetadata()) {
    const auto &Sanitizers = G.getSanitizerMetadata();
    Out.words(+Sanitizers.NoAddress, +Sanitizers.NoHWAddress,
              +Sanitizers.Memtag, +Sanitizers.IsDynInit);
  }
  // The operands are the initialiser, aliasee, resolver, personality, prefix
  // and prologue.
  for (const Value *Operand : G.operand_values())
    Out.value(Operand);

  if (const auto *Object = dyn_cast<GlobalObject>(&G)) {
    if (Object->hasSection())
      Out.text(Object->getSection());
    if (const Comdat *Group = Object->getComdat()) {
      Out.text(Group->getName());
      Out.words(Group->getSelectionKind());
    }
    Out.attachments(*Object);
  }
  if (const auto *F = dyn_cast<Function>(&G)) {
    Out.words(F->getCallingConv(), encode(F->getAlign()));
    Out.attributes(F->getAttributes());
    if (F->hasGC())
      Out.text(F->getGC());
  } else if (const auto *Variable = dyn_cast<GlobalVariable>(&G)) {
    Out.words(Variable->isConstant(), Variable->isExternallyInitialized(),
              Variable->getCodeModelRaw(), encode(Variable->getAlign()));
    if (Variable->hasAttributes())
      Out.attributes(Variable->getAttributesAsList(0));
  }
}

} // namespace passblame

#endif
