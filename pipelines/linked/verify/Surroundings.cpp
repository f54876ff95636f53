#include "pipelines/linked/verify/Surroundings.h"

#include "pipelines/linked/compare/Properties.h"
#include "pipelines/linked/compare/Stamp.h"

#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace passblame {

/// Other intrinsics can have rules that span the function.
static bool isPlainIntrinsic(const CallBase &Call, const Function &Callee) {
  if (isa<MemIntrinsic, AssumeInst>(Call) || Call.isLifetimeStartOrEnd())
    return true;
  return Callee.isSpeculatable() && none_of(Call.args(), [](const Use &Given) {
           return Given->getType()->isMetadataTy() ||
                  Given->getType()->isTokenTy();
         });
}

static bool isPlainCall(const CallBase &Call) {
  const Value *Called = Call.getCalledOperand();
  if (!Called || Call.isConvergent() || Call.hasInAllocaArgument() ||
      (Call.hasOperandBundles() && !isa<AssumeInst>(Call)))
    return false;
  const auto *Callee = dyn_cast<Function>(Called);
  return !Callee || !Callee->isIntrinsic() || isPlainIntrinsic(Call, *Callee);
}

/// Whether the verifier's rules for \p I read only what this class hashes. The
/// list names what is known to be so, which leaves out what a later LLVM adds.
static bool isPlain(const Instruction &I) {
  if (I.getType()->isTokenTy())
    return false;
  if (isa<CallInst, InvokeInst>(I))
    return isPlainCall(cast<CallBase>(I));
  if (const auto *Slot = dyn_cast<AllocaInst>(&I))
    return !Slot->isSwiftError();
  return isa<LoadInst, StoreInst, GetElementPtrInst, BranchInst, CmpInst,
             PHINode, BinaryOperator, CastInst, ReturnInst, SelectInst,
             SwitchInst, UnreachableInst, LandingPadInst, ResumeInst,
             ExtractValueInst, InsertValueInst, ExtractElementInst,
             InsertElementInst, ShuffleVectorInst, UnaryOperator, FreezeInst,
             AtomicRMWInst, AtomicCmpXchgInst, FenceInst>(I);
}

void Surroundings::agreeOn(unsigned Subject, const void *Answer) {
  HasConflict |= Answers.try_emplace(Subject, Answer).first->second != Answer;
}

void Surroundings::addKindAndType(const Value &V) {
  Out.words(V.getValueID());
  Out.pointer(V.getType());
}

void Surroundings::addOperand(const Value *V) {
  if (!V)
    return;
  addKindAndType(*V);
  if (const auto *Definition = dyn_cast<Instruction>(V)) {
    const BasicBlock *Home = Definition->getParent();
    Out.words(packedProperties(*Definition));
    Out.pointer(Home);
    Out.pointer(Home ? Home->getParent() : nullptr);
  } else if (const auto *Target = dyn_cast<BasicBlock>(V)) {
    Out.pointer(Target->getParent());
  } else if (const auto *Parameter = dyn_cast<Argument>(V)) {
    Out.pointer(Parameter->getParent());
  } else if (const auto *Global = dyn_cast<GlobalValue>(V)) {
    Out.pointer(Global->getParent());
    Out.pointer(Global->getValueType());
    Out.words(Global->isThreadLocal());
  }
}

void Surroundings::addCall(const CallBase &Call) {
  if (const auto *Callee =
          dyn_cast_or_null<Function>(Call.getCalledOperand())) {
    Out.words(Callee->getCallingConv());
    // A call that could be inlined needs a location.
    if (!Call.getDebugLoc() && Callee->hasMetadata()) {
      Out.pointer(Callee->getMetadata(LLVMContext::MD_dbg));
      Out.words(Callee->isInterposable());
    }
  }
  if (const auto *Invoke = dyn_cast<InvokeInst>(&Call))
    if (const BasicBlock *Pad = Invoke->getUnwindDest())
      if (auto First = Pad->getFirstNonPHIIt(); First != Pad->end())
        addKindAndType(*First);
}

/// Replacing a value edits these nodes in place.
void Surroundings::addDescribed(const Metadata *Location) {
  if (const auto *One = dyn_cast_or_null<ValueAsMetadata>(Location))
    addOperand(One->getValue());
  else if (const auto *Several = dyn_cast_or_null<DIArgList>(Location))
    for (const ValueAsMetadata *Each : Several->getArgs())
      addDescribed(Each);
}

void Surroundings::addRecord(const DbgVariableRecord &Record) {
  addDescribed(Record.getRawLocation());
  if (Record.isDbgAssign()) {
    addDescribed(Record.getRawAddress());
    if (auto *Link = dyn_cast_or_null<DIAssignID>(Record.getRawAssignID()))
      for (const Instruction *Store : at::getAssignmentInsts(Link))
        addOperand(Store);
  }
  const auto *Variable =
      dyn_cast_or_null<DILocalVariable>(Record.getRawVariable());
  if (!Variable || !Variable->isParameter())
    return;
  const auto *Location =
      dyn_cast_or_null<DILocation>(Record.getDebugLoc().getAsMDNode());
  if (Location && !Location->getRawInlinedAt())
    agreeOn(Variable->getArg(), Variable);
}

void Surroundings::addInstruction(const Instruction &I) {
  for (const Value *Operand : I.operand_values())
    addOperand(Operand);
  bool HasStrayUser = any_of(I.materialized_users(), [](const User *Each) {
    return !isa<Instruction>(Each) || !cast<Instruction>(Each)->getParent();
  });
  Out.words(HasStrayUser | I.hasName() << 1);

  if (const auto *Call = dyn_cast<CallBase>(&I))
    addCall(*Call);
  else if (isa<LandingPadInst>(I))
    agreeOn(0, I.getType());
  else if (isa<ResumeInst>(I) && I.getOperand(0))
    agreeOn(0, I.getOperand(0)->getType());

  if (auto *Link = dyn_cast_or_null<DIAssignID>(
          I.getMetadata(LLVMContext::MD_DIAssignID)))
    for (const DbgVariableRecord *Record : Link->getAllDbgVariableRecordUsers())
      addOperand(Record->getMarker() ? Record->getMarker()->MarkedInstr
                                     : nullptr);

  if (!I.DebugMarker)
    return;
  Out.pointer(I.DebugMarker->MarkedInstr);
  for (const DbgRecord &Record : I.DebugMarker->StoredDbgRecords)
    if (const auto *Variable = dyn_cast<DbgVariableRecord>(&Record))
      addRecord(*Variable);
}

std::optional<uint64_t> Surroundings::stampWith(const BasicBlock &Block) {
  Out.words(stamp(Block), Block.isEntryBlock());
  Out.pointer(const_cast<BasicBlock &>(Block).getTrailingDbgRecords());
  // Only phis and landing pads have rules about the edges that lead to them.
  if (any_of(Block, IsaPred<PHINode, LandingPadInst>))
    for (const Use &Edge : Block.materialized_uses()) {
      Out.words(Edge.getUser()->getNumOperands() - Edge.getOperandNo());
      addOperand(Edge.getUser());
    }

  bool IsPlain = true;
  for (const Instruction &I : Block) {
    IsPlain &= isPlain(I);
    addInstruction(I);
  }
  uint64_t Stamp = Out.take();
  return IsPlain ? std::optional(Stamp) : std::nullopt;
}

} // namespace passblame
