// A pass that joins every default pipeline unasked, as in a compiler or a
// linker. It goes wrong in the functions whose names say how.

#include "pipelines/Compat.h"

#include "llvm/IR/InstIterator.h"

using namespace llvm;

// It is outside any namespace, which would be a part of its label.
struct AmbushPass : PassInfoMixin<AmbushPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    for (Instruction &I : instructions(F)) {
      auto *Store = dyn_cast<StoreInst>(&I);
      if (!Store || !Store->isVolatile())
        continue;
      if (F.getName() == "gets_broken")
        Store->setMetadata(LLVMContext::MD_nonnull,
                           MDNode::get(F.getContext(), {}));
      if (F.getName() == "gets_miscompiled")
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
            Builder.registerPipelineParsingCallback(
                [](StringRef Name, FunctionPassManager &Passes,
                   ArrayRef<PassBuilder::PipelineElement>) {
                  if (Name == "AmbushPass")
                    Passes.addPass(AmbushPass());
                  return Name == "AmbushPass";
                });
          }};
}
