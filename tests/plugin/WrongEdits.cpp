// wrong-edit<KIND;SEED;EVERY> makes one seeded edit in one of each EVERY
// functions, and prints the function's name. KIND is swap, predicate, nsw or
// store. Some edits change nothing, such as an nsw that holds.

#include "pipelines/linked/Compat.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/xxhash.h"

#include <random>

using namespace llvm;

static bool canEdit(StringRef Kind, const Instruction &I) {
  if (Kind == "swap")
    return isa<BinaryOperator, ICmpInst>(I) && !I.isCommutative() &&
           !(isa<ICmpInst>(I) && cast<ICmpInst>(I).isEquality()) &&
           I.getOperand(0) != I.getOperand(1);
  if (Kind == "predicate")
    return isa<ICmpInst>(I);
  if (Kind == "nsw")
    return isa<BinaryOperator>(I) && isa<OverflowingBinaryOperator>(I) &&
           !I.hasNoSignedWrap();
  return isa<StoreInst>(I);
}

static void edit(StringRef Kind, Instruction &I, std::mt19937_64 &Random) {
  if (Kind == "swap") {
    I.getOperandUse(0).swap(I.getOperandUse(1));
  } else if (Kind == "predicate") {
    auto &Compare = cast<ICmpInst>(I);
    constexpr unsigned First = CmpInst::FIRST_ICMP_PREDICATE, Count = 10;
    unsigned Other =
        (Compare.getPredicate() - First + 1 + Random() % (Count - 1)) % Count;
    Compare.setPredicate(static_cast<CmpInst::Predicate>(First + Other));
  } else if (Kind == "nsw") {
    I.setHasNoSignedWrap();
  } else {
    I.eraseFromParent();
  }
}

// It is outside any namespace, which would be a part of its label.
struct WrongEditPass : PassInfoMixin<WrongEditPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) const {
    std::mt19937_64 Random(xxh3_64bits(F.getName()) + Seed);
    SmallVector<Instruction *> Candidates;
    for (Instruction &I : instructions(F))
      if (canEdit(Kind, I))
        Candidates.push_back(&I);
    if (Candidates.empty() || Random() % Every != 0)
      return PreservedAnalyses::all();
    edit(Kind, *Candidates[Random() % Candidates.size()], Random);
    errs() << "edited " << F.getName() << "\n";
    return PreservedAnalyses::none();
  }

  std::string Kind;
  unsigned Seed = 0, Every = 1;
};

static bool parse(StringRef Text, FunctionPassManager &Passes,
                  ArrayRef<PassBuilder::PipelineElement>) {
  SmallVector<StringRef> Parts;
  if (Text.consume_front("wrong-edit<") && Text.consume_back(">"))
    Text.split(Parts, ';');
  WrongEditPass Pass;
  if (Parts.size() != 3 || Parts[1].getAsInteger(10, Pass.Seed) ||
      Parts[2].getAsInteger(10, Pass.Every))
    return false;
  Pass.Kind = Parts[0];
  Passes.addPass(std::move(Pass));
  return true;
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "wrong-edits", "1",
          [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback(parse);
          }};
}
