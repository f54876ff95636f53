// Applies each mutation to each instruction, one at a time.

#include "pipelines/linked/compare/Fingerprint.h"
#include "pipelines/linked/compare/Stamp.h"
#include "pipelines/linked/drivers/Twins.h"

#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"

#include <gtest/gtest.h>

using namespace llvm;
using namespace passblame;

namespace {

struct Mutation {
  const char *Name;
  /// Returns false if the instruction has no such property.
  std::function<bool(Instruction &)> Apply;
};

} // namespace

/// Applies \p Change to instructions of the given kinds.
template <typename... Kinds> static auto on(auto Change) {
  return [Change](Instruction &I) {
    return ((isa<Kinds>(I) && (Change(cast<Kinds>(I)), true)) || ...);
  };
}

static auto when(auto Applies, auto Change) {
  return [=](Instruction &I) { return Applies(I) && (Change(I), true); };
}

static auto onOperand(unsigned Index) {
  return [Index](Instruction &I) {
    if (Index >= I.getNumOperands())
      return false;
    Value *Old = I.getOperand(Index);
    if (isa<BasicBlock>(Old))
      I.setOperand(Index, &I.getFunction()->getEntryBlock());
    else
      I.setOperand(Index, PoisonValue::get(Old->getType()));
    return true;
  };
}

static MDNode *node(Instruction &I, StringRef Text) {
  return MDNode::get(I.getContext(), MDString::get(I.getContext(), Text));
}

static Type *byteType(Instruction &I) {
  return Type::getInt8Ty(I.getContext());
}

static std::vector<Mutation> changesToCode() {
  auto HasTag = [](auto &I) { return I.hasMetadata(LLVMContext::MD_tbaa); };
  return {
      {"first operand", onOperand(0)},
      {"second operand", onOperand(1)},
      {"third operand", onOperand(2)},
      {"operand order", on<BinaryOperator>([](auto &I) {
         I.getOperandUse(0).swap(I.getOperandUse(1));
       })},
      {"constant", when([](auto &I) { return I.getName() == "sum"; },
                        [](auto &I) {
                          I.setOperand(1, ConstantInt::get(I.getType(), 6));
                        })},
      {"type", on<Instruction>([](auto &I) {
         I.mutateType(Type::getHalfTy(I.getContext()));
       })},
      {"position", when([](auto &I) { return I.getPrevNode() != nullptr; },
                        [](auto &I) { I.getPrevNode()->moveAfter(&I); })},
      {"alignment",
       on<LoadInst, StoreInst, AllocaInst, AtomicRMWInst, AtomicCmpXchgInst>(
           [](auto &I) { I.setAlignment(Align(64)); })},
      {"volatile", on<LoadInst, StoreInst, AtomicRMWInst, AtomicCmpXchgInst>(
                       [](auto &I) { I.setVolatile(true); })},
      {"ordering",
       on<LoadInst, StoreInst, FenceInst, AtomicRMWInst>([](auto &I) {
         I.setOrdering(AtomicOrdering::SequentiallyConsistent);
       })},
      {"failure ordering", on<AtomicCmpXchgInst>([](auto &I) {
         I.setFailureOrdering(AtomicOrdering::Monotonic);
       })},
      {"scope",
       on<LoadInst, StoreInst, FenceInst, AtomicRMWInst, AtomicCmpXchgInst>(
           [](auto &I) { I.setSyncScopeID(SyncScope::SingleThread); })},
      {"weak", on<AtomicCmpXchgInst>([](auto &I) { I.setWeak(true); })},
      {"operation",
       on<AtomicRMWInst>([](auto &I) { I.setOperation(AtomicRMWInst::Xor); })},
      {"no signed wrap",
       when(
           [](auto &I) { return isa<OverflowingBinaryOperator, TruncInst>(I); },
           [](auto &I) { I.setHasNoSignedWrap(); })},
      {"exact", when([](auto &I) { return isa<PossiblyExactOperator>(I); },
                     [](auto &I) { I.setIsExact(); })},
      {"fast math", when([](auto &I) { return isa<FPMathOperator>(I); },
                         [](auto &I) { I.setHasNoNaNs(true); })},
      {"disjoint",
       on<PossiblyDisjointInst>([](auto &I) { I.setIsDisjoint(true); })},
      {"not negative", on<ZExtInst>([](auto &I) { I.setNonNeg(); })},
      {"in bounds", on<GetElementPtrInst>([](auto &I) { I.setIsInBounds(); })},
      {"element type", on<GetElementPtrInst>([](auto &I) {
         I.setSourceElementType(byteType(I));
       })},
      {"allocated type",
       on<AllocaInst>([](auto &I) { I.setAllocatedType(byteType(I)); })},
      {"swifterror", on<AllocaInst>([](auto &I) { I.setSwiftError(true); })},
      {"predicate",
       on<CmpInst>([](auto &I) { I.setPredicate(I.getInversePredicate()); })},
      {"mask",
       on<ShuffleVectorInst>([](auto &I) { I.setShuffleMask({1, 0}); })},
      {"incoming block",
       on<PHINode>([](auto &I) { I.setIncomingBlock(0, I.getParent()); })},
      {"case value", on<SwitchInst>([](auto &I) {
         I.case_begin()->setValue(
             ConstantInt::get(Type::getInt32Ty(I.getContext()), 9));
       })},
      {"cleanup", on<LandingPadInst>([](auto &I) { I.setCleanup(true); })},
      {"tail call", on<CallInst>([](auto &I) {
         I.setTailCallKind(CallInst::TCK_MustTail);
       })},
      {"calling convention",
       on<CallBase>([](auto &I) { I.setCallingConv(CallingConv::Fast); })},
      {"call attribute",
       on<CallBase>([](auto &I) { I.addFnAttr(Attribute::Convergent); })},
      {"argument attribute",
       on<CallBase>([](auto &I) { I.addParamAttr(0, Attribute::NoUndef); })},
      {"function type", on<CallBase>([](auto &I) {
         I.mutateFunctionType(FunctionType::get(I.getType(), true));
       })},
      {"inline assembly", on<CallInst>([](auto &I) {
         I.setCalledOperand(
             InlineAsm::get(I.getFunctionType(), "hlt", "=r,r", false));
       })},
      {"new metadata",
       on<Instruction>([](auto &I) { I.setMetadata("note", node(I, "new")); })},
      {"other tag", when(HasTag,
                         [](auto &I) {
                           I.setMetadata(LLVMContext::MD_tbaa,
                                         node(I, "other"));
                         })},
      {"dropped tag",
       when(HasTag,
            [](auto &I) { I.setMetadata(LLVMContext::MD_tbaa, nullptr); })},
      {"tag edited in place", when(HasTag,
                                   [](auto &I) {
                                     I.getMetadata(LLVMContext::MD_tbaa)
                                         ->replaceOperandWith(
                                             1, node(I, "edited"));
                                   })},
  };
}

static std::vector<Mutation> changesToDebugInfo() {
  auto OnRecord = [](auto Change) {
    return when([](auto &I) { return I.hasDbgRecords(); },
                [=](auto &I) {
                  Change(
                      cast<DbgVariableRecord>(*I.getDbgRecordRange().begin()));
                });
  };
  return {
      {"location", on<Instruction>([](auto &I) { I.setDebugLoc({}); })},
      {"dropped record", OnRecord([](auto &R) { R.eraseFromParent(); })},
      {"record value", OnRecord([](auto &R) { R.setKillLocation(); })},
      {"record location", OnRecord([](auto &R) { R.setDebugLoc({}); })},
      {"record variable", OnRecord([](auto &R) { R.setVariable(nullptr); })},
      {"record expression", OnRecord([](auto &R) {
         R.setExpression(DIExpression::get(R.getContext(), dwarf::DW_OP_deref));
       })},
      {"value replaced in records",
       when([](auto &I) { return I.isUsedByMetadata() && I.use_empty(); },
            [](auto &I) {
              I.replaceAllUsesWith(PoisonValue::get(I.getType()));
            })},
  };
}

/// The module is never freed, because a mutation can make that unsafe.
static Function &load(v1::Twin Twin) {
  static LLVMContext &Context = *new LLVMContext;
  SMDiagnostic Problem;
  Module &M = *parseIRFile("inputs/everything.ll", Problem, Context).release();
  makeTwin(Twin, v1::DEBUG_INFO_DEBUGIFY, M);
  return *M.getFunction("everything");
}

static void expectEffect(const std::vector<Mutation> &Mutations,
                         bool ChangesFingerprint) {
  for (const Mutation &Each : Mutations) {
    int Applied = 0;
    for (int Index :
         seq(static_cast<int>(load(v1::TWIN_PLAIN).getInstructionCount()))) {
      Function &F = load(v1::TWIN_DEBUG);
      Instruction &I = *std::next(inst_begin(F), Index);
      SCOPED_TRACE(std::string(Each.Name) + " of " + I.getOpcodeName());
      uint64_t Stamp = stamp(F), Fingerprint = fingerprint(F);
      ASSERT_EQ(stamp(F), Stamp);
      if (!Each.Apply(I))
        continue;
      ++Applied;
      EXPECT_NE(stamp(F), Stamp);
      EXPECT_EQ(fingerprint(F) != Fingerprint, ChangesFingerprint);
    }
    EXPECT_GT(Applied, 0) << Each.Name;
  }
}

TEST(Mutation, StampAndFingerprintNoticeEveryChangeToCode) {
  expectEffect(changesToCode(), /*ChangesFingerprint=*/true);
}

TEST(Mutation, OnlyTheStampNoticesAChangeToDebugInfo) {
  expectEffect(changesToDebugInfo(), /*ChangesFingerprint=*/false);
}

TEST(Mutation, TwinsHaveOneFingerprintWhateverTheirLocalNames) {
  Function &Plain = load(v1::TWIN_PLAIN), &Debug = load(v1::TWIN_DEBUG);
  for (Instruction &I : instructions(Debug))
    I.setName("");
  EXPECT_EQ(fingerprint(Plain), fingerprint(Debug));
  EXPECT_EQ(fingerprintGlobals(*Plain.getParent()),
            fingerprintGlobals(*Debug.getParent()));
}

TEST(Mutation, StampAndFingerprintNoticeAChangeToAGlobal) {
  using Change = void (*)(GlobalVariable &);
  for (Change Apply : std::initializer_list<Change>{
           [](auto &G) { G.setConstant(true); },
           [](auto &G) { G.setLinkage(GlobalValue::WeakAnyLinkage); },
           [](auto &G) { G.setAlignment(Align(32)); },
           [](auto &G) { G.setSection("other"); },
           [](auto &G) { G.setThreadLocal(true); },
           [](auto &G) { G.setComdat(G.getParent()->getOrInsertComdat("c")); },
           [](auto &G) {
             G.setInitializer(ConstantInt::get(G.getValueType(), 1));
           },
           [](auto &G) { G.getParent()->getFunction("callee")->setNoSync(); },
           [](auto &G) { G.getParent()->addModuleFlag(Module::Error, "f", 1); },
       }) {
    Module &M = *load(v1::TWIN_PLAIN).getParent();
    uint64_t Stamp = stampGlobals(M), Fingerprint = fingerprintGlobals(M);
    Apply(*M.getNamedGlobal("global"));
    EXPECT_NE(stampGlobals(M), Stamp);
    EXPECT_NE(fingerprintGlobals(M), Fingerprint);
  }
}
