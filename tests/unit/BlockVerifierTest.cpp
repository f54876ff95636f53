// Makes seeded edits, most of which break a block that they do not touch.
// LLVM's verifier, given the whole function, says what the answer has to be.

#include "pipelines/linked/verify/BlockVerifier.h"

#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"

#include <gtest/gtest.h>
#include <random>

using namespace llvm;
using namespace passblame;

namespace {

/// A fresh copy of the function, and random parts of it.
class Victim {
public:
  explicit Victim(unsigned Seed) : Dice(Seed) {}

  template <typename Kind = Instruction> Kind &any() {
    std::vector<Kind *> All;
    for (Instruction &I : instructions(F))
      if (auto *Each = dyn_cast<Kind>(&I))
        All.push_back(Each);
    return *All[Dice() % All.size()];
  }
  BasicBlock &anyBlock() {
    return *std::next(F.begin(), static_cast<int>(Dice() % F.size()));
  }
  Instruction &anyInsideBlock() {
    Instruction &I = any();
    return I.isTerminator() ? anyInsideBlock() : I;
  }
  Use &anyOperand() {
    Instruction &I = any();
    return I.getNumOperands() ? I.getOperandUse(Dice() % I.getNumOperands())
                              : anyOperand();
  }
  Use &anyEdge() {
    Use &Operand = anyOperand();
    return isa<BasicBlock>(Operand) ? Operand : anyEdge();
  }
  IRBuilder<> builder() { return IRBuilder<>(anyBlock().getTerminator()); }

  /// The module is never freed, because an edit can make that unsafe.
  Module &M = *load().release();
  Function &F = *M.getFunction("blocks"), &Other = *M.getFunction("other");

private:
  static std::unique_ptr<Module> load() {
    static LLVMContext &Context = *new LLVMContext;
    SMDiagnostic Problem;
    return parseIRFile("inputs/many-blocks.ll", Problem, Context);
  }

  std::mt19937 Dice;
};

struct Edit {
  const char *Name;
  void (*Apply)(Victim &);
};

} // namespace

static void describeParameterAgain(Victim &V) {
  DISubprogram *Scope = V.F.getSubprogram();
  LLVMContext &Context = V.M.getContext();
  auto *Second = DILocalVariable::get(Context, Scope, "second", nullptr, 0,
                                      nullptr, 1, {}, 0, nullptr);
  BasicBlock &Block = V.anyBlock();
  Block.insertDbgRecordBefore(DbgVariableRecord::createDbgVariableRecord(
                                  V.F.getArg(0), Second,
                                  DIExpression::get(Context, {}),
                                  DILocation::get(Context, 1, 1, Scope)),
                              Block.getTerminator()->getIterator());
}

static void replaceLandingPad(Victim &V) {
  LandingPadInst &Old = V.any<LandingPadInst>();
  if (!Old.use_empty())
    return;
  IRBuilder<> Builder(&Old);
  Builder.CreateLandingPad(Builder.getInt32Ty(), 0)->setCleanup(true);
  Old.eraseFromParent();
}

static void addConvergenceToken(Victim &V) {
  IRBuilder<> Builder = V.builder();
  Builder.CreateIntrinsic(Type::getTokenTy(V.M.getContext()),
                          Intrinsic::experimental_convergence_anchor, {});
}

static void useAnotherValue(Victim &V) {
  Use &Operand = V.anyOperand();
  if (Instruction &New = V.any();
      isa<Instruction>(Operand) && New.getType() == Operand->getType())
    Operand = &New;
}

/// LLVM's verifier crashes on the use of an instruction that is in no block.
template <typename Kind> static void detachUnused(Victim &V) {
  if (Kind &Chosen = V.any<Kind>(); Chosen.use_empty())
    Chosen.removeFromParent();
}

static Instruction &lastLoad(Victim &V) { return V.F.back().front(); }

static void moveScopeInPlace(Victim &V) {
  lastLoad(V).getDebugLoc()->getScope()->replaceOperandWith(
      1, V.Other.getSubprogram());
}

static void dropAliasDomainInPlace(Victim &V) {
  MDNode *Scopes = lastLoad(V).getMetadata(LLVMContext::MD_alias_scope);
  cast<MDNode>(Scopes->getOperand(0))
      ->replaceOperandWith(1, MDString::get(V.M.getContext(), ""));
}

static void renameIntrinsic(Victim &V) {
  V.M.getFunction("llvm.threadlocal.address.p0")
      ->setName("llvm.threadlocal.address.p0.1");
}

static std::vector<Edit> edits() {
  return {
      {"scope of a location", moveScopeInPlace},
      {"domain of an alias scope", dropAliasDomainInPlace},
      {"name of an intrinsic", renameIntrinsic},
      {"move",
       [](Victim &V) {
         V.anyInsideBlock().moveBefore(
             V.anyBlock().getTerminator()->getIterator());
       }},
      {"move to another function",
       [](Victim &V) {
         V.anyInsideBlock().moveBefore(V.Other.front().begin());
       }},
      {"detach", detachUnused<BinaryOperator>},
      {"detach a landing pad", detachUnused<LandingPadInst>},
      {"detached user", [](Victim &V) { V.any<BinaryOperator>().clone(); }},
      {"type",
       [](Victim &V) {
         V.any<LoadInst>().mutateType(Type::getInt8Ty(V.M.getContext()));
       }},
      {"operand", useAnotherValue},
      {"edge", [](Victim &V) { V.anyEdge() = &V.anyBlock(); }},
      {"swapped edges", [](Victim &V) { V.anyEdge().swap(V.anyEdge()); }},
      {"entry", [](Victim &V) { V.anyBlock().moveBefore(&V.F.front()); }},
      {"type of an exception", replaceLandingPad},
      {"variable of a parameter", describeParameterAgain},
      {"convergence token", addConvergenceToken},
      {"swifterror",
       [](Victim &V) {
         auto &Slot = V.any<AllocaInst>();
         Slot.setSwiftError(!Slot.isSwiftError());
       }},
      {"inalloca",
       [](Victim &V) { V.any<AllocaInst>().setUsedWithInAlloca(false); }},
      {"personality", [](Victim &V) { V.F.setPersonalityFn(nullptr); }},
      {"subprogram",
       [](Victim &V) {
         V.F.setSubprogram(
             MDNode::replaceWithDistinct(V.F.getSubprogram()->clone()));
       }},
      {"attribute of a callee",
       [](Victim &V) {
         V.M.getFunction("work")->addParamAttr(0, Attribute::ImmArg);
       }},
      {"callee",
       [](Victim &V) {
         V.M.getFunction("work")->replaceAllUsesWith(&V.Other);
       }},
      {"thread-local",
       [](Victim &V) { V.M.getNamedGlobal("counter")->setThreadLocal(false); }},
  };
}

static std::vector<const BasicBlock *> blocksOf(const Function &F) {
  auto Blocks = make_pointer_range(F);
  return {Blocks.begin(), Blocks.end()};
}

/// Applies \p Each until the function is broken, at most three times.
static bool breaks(const Edit &Each, unsigned Seed) {
  SCOPED_TRACE(std::string(Each.Name) + ", seed " + std::to_string(Seed));
  Victim V(Seed);
  BlockVerifier Verifier(V.M);
  EXPECT_TRUE(Verifier.accepts(V.F));
  for (int Round = 0; Round < 3; ++Round) {
    Each.Apply(V);
    std::vector<const BasicBlock *> Order = blocksOf(V.F);
    testing::internal::CaptureStderr();
    bool IsAccepted = Verifier.accepts(V.F);
    testing::internal::GetCapturedStderr();
    bool IsBroken = verifyFunction(V.F);
    EXPECT_EQ(IsAccepted, !IsBroken);
    EXPECT_EQ(blocksOf(V.F), Order);
    if (IsBroken)
      return true;
  }
  return false;
}

TEST(BlockVerifier, ChecksLocationsAfterAFalseAlarm) {
  Victim V(0);
  BlockVerifier Verifier(V.M);
  testing::internal::CaptureStderr();
  EXPECT_TRUE(Verifier.accepts(V.Other));
  // As when argpromotion replaces a function. The cache has the old owner.
  Function *Heir = Function::Create(V.Other.getFunctionType(),
                                    Function::ExternalLinkage, "heir", V.M);
  IRBuilder<>(BasicBlock::Create(V.M.getContext(), "", Heir))
      .CreateUnreachable();
  Heir->setSubprogram(V.Other.getSubprogram());
  V.Other.setSubprogram(nullptr);
  EXPECT_FALSE(Verifier.accepts(*Heir));
  EXPECT_FALSE(verifyModule(V.M));

  lastLoad(V).setDebugLoc(
      DILocation::get(V.M.getContext(), 1, 1, Heir->getSubprogram()));
  EXPECT_FALSE(Verifier.accepts(V.F));
  testing::internal::GetCapturedStderr();
}

TEST(BlockVerifier, AgreesWithVerifyingTheWholeFunction) {
  for (const Edit &Each : edits()) {
    int Broken = 0;
    for (unsigned Seed = 0; Seed < 200; ++Seed)
      Broken += breaks(Each, Seed);
    EXPECT_GT(Broken, 0) << Each.Name;
  }
}
