// Functions whose target-cpu the target does not know, as when the module was
// made for another target.

#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_UNKNOWNCPUS_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_UNKNOWNCPUS_H

#include "pipelines/linked/drivers/Input.h"

namespace passblame {

inline llvm::StringRef cpuOf(const llvm::Function &F) {
  return F.getFnAttribute("target-cpu").getValueAsString();
}

std::vector<llvm::Function *> functionsWithUnknownCpu(const Input &In);

/// Leaves those functions with the target's default CPU and features.
void removeUnknownCpus(const Input &In);

} // namespace passblame

#endif
