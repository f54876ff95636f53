#include "pipelines/linked/verify/Surroundings.h"

#include "pipelines/linked/Compat.h"
#include "pipelines/linked/compare/Stamp.h"
#include "pipelines/linked/verify/LocalRules.h"

#include "llvm/IR/DebugInfo.h"

using namespace llvm;

namespace passblame {

template <typename T>
void Surroundings::expectSame(const T *&First, const T *Now) {
  if (!First)
    First = Now;
  HasConflict |= First != Now;
}

void Surroundings::addValue(const Value *V) {
  if (!V)
    return;
  Out.words(V->getValueID());
  Out.pointer(V->getType());
  if (const auto *Definition = dyn_cast<Instruction>(V)) {
    const BasicBlock *Home = Definition->getParent();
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
    // An intrinsic's name has to fit its type.
    if (Callee->isIntrinsic())
      Out.text(Callee->getName());
    // A call that could be inlined needs a location.
    if (!Call.getDebugLoc() && Callee->hasMetadata()) {
      Out.pointer(Callee->getMetadata(LLVMContext::MD_dbg));
      Out.words(Callee->isInterposable());
    }
  }
  if (const auto *Invoke = dyn_cast<InvokeInst>(&Call))
    if (const BasicBlock *Pad = Invoke->getUnwindDest())
      if (auto First = Pad->getFirstNonPHIIt(); First != Pad->end())
        addValue(&*First);
}

void Surroundings::addSubprogramOf(const Metadata *Scope) {
  while (const auto *Inner = dyn_cast_or_null<DILexicalBlockBase>(Scope))
    Scope = Inner->getRawScope();
  Out.pointer(Scope);
}

void Surroundings::addLocation(const DILocation &Location) {
  const auto *Caller = dyn_cast_or_null<DILocation>(Location.getRawInlinedAt());
  if (!Caller)
    return addSubprogramOf(Location.getRawScope());
  // Neighbours often come from the same inlined call.
  if (Caller != LastCaller)
    addLocation(*Caller);
  LastCaller = Caller;
}

/// A node can be edited in place, which leaves its address as it was.
void Surroundings::addNode(const Metadata *Node, unsigned Depth) {
  if (const auto *Location = dyn_cast_or_null<DILocation>(Node))
    return addLocation(*Location);
  Out.pointer(Node);
  if (const auto *Tuple = dyn_cast_or_null<MDTuple>(Node); Tuple && Depth > 0)
    for (const Metadata *Child : Tuple->operands())
      if (Child != Node)
        addNode(Child, Depth - 1);
}

/// Replacing a value edits these nodes in place.
void Surroundings::addDebugOperand(const Metadata *Location) {
  if (const auto *One = dyn_cast_or_null<ValueAsMetadata>(Location)) {
    Out.pointer(One->getValue());
    addValue(One->getValue());
  } else if (const auto *Several = dyn_cast_or_null<DIArgList>(Location)) {
    for (const ValueAsMetadata *Each : Several->getArgs())
      addDebugOperand(Each);
  }
}

void Surroundings::addVariable(const DbgVariableRecord &Record,
                               const DILocation &Location) {
  addDebugOperand(Record.getRawLocation());
  if (Record.isDbgAssign()) {
    addDebugOperand(Record.getRawAddress());
    if (auto *Assignment =
            dyn_cast_or_null<DIAssignID>(Record.getRawAssignID()))
      for (const Instruction *Store : at::getAssignmentInsts(Assignment))
        addValue(Store);
  }

  const auto *Variable =
      dyn_cast_or_null<DILocalVariable>(Record.getRawVariable());
  if (!Variable)
    return;
  addSubprogramOf(Variable->getRawScope());
  if (Variable->isParameter() && !Location.getRawInlinedAt())
    expectSame(Parameters[Variable->getArg()], Variable);
}

void Surroundings::addRecord(const DbgRecord &Record) {
  const auto *Location =
      dyn_cast_or_null<DILocation>(Record.getDebugLoc().getAsMDNode());
  if (!Location)
    return;
  addLocation(*Location);
  addSubprogramOf(Location->getRawScope());
  if (const auto *Variable = dyn_cast<DbgVariableRecord>(&Record))
    addVariable(*Variable, *Location);
  else if (const auto *Label = dyn_cast_or_null<DILabel>(
               cast<DbgLabelRecord>(Record).getRawLabel()))
    addSubprogramOf(Label->getRawScope());
}

/// They have to be assignments, in the function of their store.
void Surroundings::addRecordsOf(DIAssignID &Assignment) {
  for (const DbgVariableRecord *Record :
       Assignment.getAllDbgVariableRecordUsers()) {
    Out.words(Record->isDbgAssign());
    addValue(Record->getMarker() ? Record->getMarker()->MarkedInstr : nullptr);
  }
  if (const auto *AsValue =
          MetadataAsValue::getIfExists(Assignment.getContext(), &Assignment))
    for (const User *Intrinsic : AsValue->users())
      addValue(Intrinsic);
}

void Surroundings::addMetadata(const Instruction &I) {
  SmallVector<std::pair<unsigned, MDNode *>, 8> Attached;
  I.getAllMetadata(Attached);
  // That reaches from a list of alias scopes into their domains.
  constexpr unsigned Depth = 3;
  for (auto [Kind, Node] : Attached)
    if (auto *Assignment = dyn_cast<DIAssignID>(Node))
      addRecordsOf(*Assignment);
    else if (Kind != LLVMContext::MD_tbaa)
      addNode(Node, Depth);

  if (!I.DebugMarker)
    return;
  Out.pointer(I.DebugMarker->MarkedInstr);
  for (const DbgRecord &Record : I.DebugMarker->StoredDbgRecords)
    addRecord(Record);
}

void Surroundings::addInstruction(const Instruction &I) {
  for (const Value *Operand : I.operand_values())
    addValue(Operand);
  // Each user has to be in a block, and a void instruction has no name.
  bool HasStrayUser = any_of(I.materialized_users(), [](const User *Each) {
    return !isa<Instruction>(Each) || !cast<Instruction>(Each)->getParent();
  });
  Out.words(HasStrayUser | I.hasName() << 1);
  addMetadata(I);

  if (const auto *Call = dyn_cast<CallBase>(&I))
    addCall(*Call);
  else if (isa<LandingPadInst>(I))
    expectSame<Type>(ExceptionType, I.getType());
  else if (isa<ResumeInst>(I) && I.getOperand(0))
    expectSame<Type>(ExceptionType, I.getOperand(0)->getType());
}

std::optional<uint64_t> Surroundings::stampBlock(const BasicBlock &Block) {
  LastCaller = nullptr;
  Out.words(stamp(Block), compat::usesDebugRecords(Block));
  Out.pointer(const_cast<BasicBlock &>(Block).getTrailingDbgRecords());
  // Only phis and landing pads have rules about the edges that lead to them.
  if (!Block.empty() && isa<PHINode, LandingPadInst>(Block.front()))
    for (const Use &Edge : Block.materialized_uses()) {
      // This tells an invoke's normal edge from its unwind edge.
      Out.words(Edge.getUser()->getNumOperands() - Edge.getOperandNo());
      addValue(Edge.getUser());
    }

  for (const Instruction &I : Block)
    addInstruction(I);
  uint64_t Stamp = Out.take();
  if (!all_of(Block, hasOnlyLocalRules))
    return std::nullopt;
  return Stamp;
}

} // namespace passblame
