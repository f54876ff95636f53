#include "pipelines/linked/evaluator/code/Translate.h"

#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace passblame::evaluator {

namespace {

class FunctionTranslator {
public:
  FunctionTranslator(const Function &F, Snapshot &Module, Code &Into)
      : F(F), Module(Module), Into(Into), OfFloats(flagsOfFloats(F)) {}

  void run() {
    Into.MayUseNull = F.nullPointerIsDefined();
    Into.Result = Module.shapeOf(F.getReturnType());
    Into.Ops.reserve(F.getInstructionCount());
    Operands.reserve(Into.Ops.capacity());
    for (const Argument &Parameter : F.args())
      Into.Parameters.push_back(newSlot(Parameter));
    for (const BasicBlock &Block : F) {
      Blocks[&Block] = Into.BlockStarts.size();
      Into.BlockStarts.push_back(Into.Ops.size());
      for (const Instruction &I : Block)
        Into.Ops.push_back({.Block = Into.blocks(), .Result = newSlot(I)});
    }
    Into.BlockStarts.push_back(Into.Ops.size());

    for (auto [I, New] : zip(instructions(F), Into.Ops)) {
      New.Has = flagsOf(I, OfFloats);
      New.Aliasing = aliasTagsOf(I);
      New.Unseen = unseenPartOf(I);
      bool IsSupported = fillIn(I, New) && New.Result.Type->IsSupported &&
                         all_of(New.Operands, [](const Operand &Each) {
                           return Each.Type->IsSupported;
                         });
      New.Opcode = IsSupported ? I.getOpcode() : Op::Unsupported;
    }
    for (const Lane &Constant : Into.Constants)
      if (Constant.Object)
        Into.References.push_back(Constant.Object);
    Into.HasUndef = any_of(Into.Constants, std::mem_fn(&Lane::MayBeUndef));
    sort(Into.References);
    Into.References.erase(llvm::unique(Into.References), Into.References.end());
  }

private:
  Operand newSlot(const Value &V) {
    Operand New{Module.shapeOf(V.getType()), Into.Slots};
    Into.Slots += New.Type->size();
    return Operands[&V] = New;
  }

  Operand operand(const Value *V) {
    auto [Known, IsNew] = Operands.try_emplace(V);
    if (!IsNew)
      return Known->second;
    Known->second = {Module.shapeOf(V->getType()),
                     static_cast<uint32_t>(Into.Constants.size()), true};
    if (const auto *Fixed = dyn_cast<Constant>(V))
      translate(*Fixed, Module, Into.Constants);
    else if (isa<InlineAsm>(V))
      Into.Constants.push_back(
          Lane::unknown(Known->second.Type->front().Width));
    return Known->second;
  }

  void addOperands(Op &New, auto &&Values) {
    for (const Value *Each : Values)
      New.Operands.push_back(operand(Each));
  }

  /// Returns whether the evaluator can run \p I.
  bool fillIn(const Instruction &I, Op &New) {
    if (I.isTerminator())
      for (const BasicBlock *Next : successors(&I))
        New.Numbers.push_back(Blocks[Next]);
    if (const auto *Call = dyn_cast<CallBase>(&I))
      return fillInCall(*Call, New);
    if (const auto *Step = dyn_cast<GetElementPtrInst>(&I))
      return fillInOffsets(*Step, New);
    if (const auto *Pad = dyn_cast<LandingPadInst>(&I)) {
      New.Kind = Pad->isCleanup();
      addOperands(New, Pad->operand_values());
      return all_of(seq(0U, Pad->getNumClauses()),
                    [&](unsigned N) { return Pad->isCatch(N); });
    }
    if (const auto *Switch = dyn_cast<SwitchInst>(&I)) {
      New.Operands.push_back(operand(Switch->getCondition()));
      for (const auto &Case : Switch->cases())
        New.Operands.push_back(operand(Case.getCaseValue()));
      return true;
    }
    addOperands(New, make_filter_range(I.operand_values(), [](const Value *V) {
                  return !isa<BasicBlock>(V);
                }));
    return fillInDetails(I, New);
  }

  bool fillInDetails(const Instruction &I, Op &New) {
    if (const auto *Phi = dyn_cast<PHINode>(&I)) {
      for (const BasicBlock *From : Phi->blocks())
        New.Numbers.push_back(Blocks[From]);
    } else if (const auto *Compare = dyn_cast<CmpInst>(&I)) {
      New.Kind = Compare->getPredicate();
    } else if (const auto *Load = dyn_cast<LoadInst>(&I)) {
      New.Align = Load->getAlign().value();
      New.Metadata = Module.rulesOf(I);
    } else if (const auto *Store = dyn_cast<StoreInst>(&I)) {
      New.Align = Store->getAlign().value();
    } else if (const auto *Swap = dyn_cast<AtomicCmpXchgInst>(&I)) {
      New.Align = Swap->getAlign().value();
    } else if (const auto *Update = dyn_cast<AtomicRMWInst>(&I)) {
      New.Align = Update->getAlign().value();
      New.Kind = Update->getOperation();
    } else if (const auto *Slot = dyn_cast<AllocaInst>(&I)) {
      TypeSize Size =
          Module.layout().getTypeAllocSize(Slot->getAllocatedType());
      New.Align = Slot->getAlign().value();
      New.Numbers.push_back(static_cast<int64_t>(Size.getKnownMinValue()));
      return !Size.isScalable();
    } else if (const auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I)) {
      append_range(New.Numbers, Shuffle->getShuffleMask());
    } else if (const auto *Extract = dyn_cast<ExtractValueInst>(&I)) {
      New.Numbers.push_back(
          firstLane(I.getOperand(0)->getType(), Extract->getIndices()));
    } else if (const auto *Insert = dyn_cast<InsertValueInst>(&I)) {
      New.Numbers.push_back(firstLane(I.getType(), Insert->getIndices()));
    }
    return true;
  }

  int64_t firstLane(Type *Aggregate, ArrayRef<unsigned> Indices) {
    int64_t Lanes = 0;
    for (unsigned Index : Indices) {
      for (unsigned N = 0; N < Index; ++N)
        Lanes += Module.shapeOf(ExtractValueInst::getIndexedType(Aggregate, N))
                     ->size();
      Aggregate = ExtractValueInst::getIndexedType(Aggregate, Index);
    }
    return Lanes;
  }

  /// A member of a struct becomes the index 1, with its offset as the scale.
  bool fillInOffsets(const GetElementPtrInst &Step, Op &New) {
    const DataLayout &Layout = Module.layout();
    New.Operands.push_back(operand(Step.getPointerOperand()));
    for (auto Index = gep_type_begin(Step); Index != gep_type_end(Step);
         ++Index) {
      TypeSize Scale = TypeSize::getZero();
      const Value *Factor = Index.getOperand();
      if (StructType *Struct = Index.getStructTypeOrNull()) {
        uint64_t Member =
            cast<Constant>(Factor)->getUniqueInteger().getZExtValue();
        Scale = Layout.getStructLayout(Struct)->getElementOffset(Member);
        if (Member)
          Factor = ConstantInt::get(Type::getInt32Ty(F.getContext()), 1);
      } else {
        Scale = Index.getSequentialElementStride(Layout);
      }
      if (Scale.isScalable())
        return false;
      New.Operands.push_back(operand(Factor));
      New.Numbers.push_back(static_cast<int64_t>(Scale.getFixedValue()));
    }
    return true;
  }

  bool fillInCall(const CallBase &Call, Op &New) {
    New.Kind = Call.getIntrinsicID();
    New.Site = Module.rulesOf(Call.getAttributes());
    New.Metadata = Module.rulesOf(Call);
    addOperands(New, Call.args());
    if (New.Kind == Intrinsic::not_intrinsic) {
      New.Operands.push_back(operand(Call.getCalledOperand()));
      const auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand());
      const Function *Callee = Call.getCalledFunction();
      New.Has.HasCalleesType = Callee != nullptr;
      New.Has.HasWrongConvention =
          Callee && Callee->getCallingConv() != Call.getCallingConv();
      New.Has.IsAssembly = Asm != nullptr;
      New.Has.IsVolatile = Asm && Asm->hasSideEffects();
      return !Call.hasOperandBundles();
    }

    New.Intrinsic = Module.rulesOf(Call.getCalledFunction()->getAttributes());
    if (const auto *Scope = dyn_cast<NoAliasScopeDeclInst>(&Call))
      New.Aliasing = {.Scopes = Scope->getScopeList()};
    if (New.Kind != Intrinsic::assume)
      return !Call.hasOperandBundles() && isa<CallInst>(Call);
    for (unsigned N = 0; N < Call.getNumOperandBundles(); ++N) {
      OperandBundleUse Bundle = Call.getOperandBundleAt(N);
      if (Bundle.getTagName() == "ignore" || Bundle.getTagName() == "cold")
        continue;
      New.Numbers.push_back(StringSwitch<Op::Assumption>(Bundle.getTagName())
                                .Case("align", Op::Aligned)
                                .Case("nonnull", Op::NonNull)
                                .Case("dereferenceable", Op::Dereferenceable)
                                .Case("noundef", Op::NoUndef)
                                .Default(Op::Other));
      New.Numbers.push_back(static_cast<int64_t>(Bundle.Inputs.size()));
      addOperands(New, Bundle.Inputs);
    }
    return true;
  }

  const Function &F;
  Snapshot &Module;
  Code &Into;
  const Flags OfFloats;
  DenseMap<const Value *, Operand> Operands;
  DenseMap<const BasicBlock *, unsigned> Blocks;
};

} // namespace

void translate(const Function &F, Snapshot &Module, Symbol &Into) {
  Into.Body = std::make_unique<Code>();
  FunctionTranslator(F, Module, *Into.Body).run();
  Into.Hash = mix(hashOps(*Into.Body), Into.Rules->Hash);
}

} // namespace passblame::evaluator
