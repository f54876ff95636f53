#include "pipelines/linked/drivers/UnknownCpus.h"

#include "llvm/MC/MCSubtargetInfo.h"

using namespace llvm;

namespace passblame {

std::vector<Function *> functionsWithUnknownCpu(const Input &In) {
  std::vector<Function *> Found;
  for (Function &F : *In.Module)
    if (In.Target && !F.isDeclaration() && !cpuOf(F).empty() &&
        !In.Target->getMCSubtargetInfo()->isCPUStringValid(cpuOf(F)))
      Found.push_back(&F);
  return Found;
}

void removeUnknownCpus(const Input &In) {
  for (Function *F : functionsWithUnknownCpu(In))
    for (StringRef Name : {"target-cpu", "tune-cpu", "target-features"})
      F->removeFnAttr(Name);
}

} // namespace passblame
