// Passes that join every default pipeline unasked, as in a compiler or a
// linker. They go wrong in the functions whose names say how.

#include "pipelines/linked/Compat.h"

#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"

#include <csignal>

using namespace llvm;

/// Changes the code only if there is debug info.
static void vary(Function &F) {
  if (F.getSubprogram())
    new FenceInst(F.getContext(), AtomicOrdering::SequentiallyConsistent,
                  SyncScope::System, F.front().getTerminator()->getIterator());
}

/// The pass's first run on a function breaks it, and its second repairs that.
static void breakOrRepair(StoreInst &Store) {
  Function &F = *Store.getFunction();
  Store.setMetadata(
      LLVMContext::MD_nonnull,
      F.hasFnAttribute("ambushed") ? nullptr : MDNode::get(F.getContext(), {}));
  F.addFnAttr("ambushed");
}

// They are outside any namespace, which would be a part of their labels.
struct LateAmbushPass : PassInfoMixin<LateAmbushPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    if (F.getName().contains("varies_late"))
      vary(F);
    return PreservedAnalyses::none();
  }
};

struct AmbushPass : PassInfoMixin<AmbushPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    // Run alone, the pass leaves such a function as it is.
    if (F.getName().ends_with("_in_company") &&
        !Analyses.getCachedResult<DominatorTreeAnalysis>(F))
      return PreservedAnalyses::all();
    if (F.getName() == "varies_early")
      vary(F);
    if (F.getName() == "crashes")
      raise(SIGSEGV);
    for (volatile bool Hangs = F.getName() == "hangs"; Hangs;)
      ;
    for (Instruction &I : instructions(F)) {
      auto *Store = dyn_cast<StoreInst>(&I);
      if (!Store || !Store->isVolatile())
        continue;
      if (F.getName() == "gets_broken")
        Store->setMetadata(LLVMContext::MD_nonnull,
                           MDNode::get(F.getContext(), {}));
      if (F.getName() == "broken_for_a_while")
        breakOrRepair(*Store);
      if (F.getName().starts_with("gets_miscompiled"))
        Store->setOperand(
            0, Constant::getNullValue(Store->getValueOperand()->getType()));
    }
    return PreservedAnalyses::all();
  }
};

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "ambush", "1", [](PassBuilder &Builder) {
            Builder.registerPeepholeEPCallback(
                [](FunctionPassManager &Passes, OptimizationLevel) {
                  Passes.addPass(AmbushPass());
                });
            // By then, clang has registered its sanitizers.
            Builder.registerPipelineStartEPCallback([&Builder](auto &&...) {
              Builder.registerOptimizerLastEPCallback(
                  [](ModulePassManager &Passes, auto...) {
                    Passes.addPass(
                        createModuleToFunctionPassAdaptor(LateAmbushPass()));
                  });
            });
            Builder.registerPipelineParsingCallback(
                [](StringRef Name, FunctionPassManager &Passes,
                   ArrayRef<PassBuilder::PipelineElement>) {
                  if (Name == "AmbushPass")
                    Passes.addPass(AmbushPass());
                  if (Name == "LateAmbushPass")
                    Passes.addPass(LateAmbushPass());
                  return Name.ends_with("AmbushPass");
                });
          }};
}
