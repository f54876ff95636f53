// Giving a module debug info, and taking it away.

#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_TWINS_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_TWINS_H

#include "proto/report.pb.h"

namespace llvm {
class MachineModuleInfoWrapperPass;
class Module;
} // namespace llvm

namespace passblame {

bool hasDebugInfo(const llvm::Module &M);

/// Turns \p M into \p Twin. \p Machine has its machine functions, if it has
/// any, and is already in a pass manager.
void makeTwin(v1::Twin Twin, v1::DebugInfo Source, llvm::Module &M,
              llvm::MachineModuleInfoWrapperPass *Machine = nullptr);

} // namespace passblame

#endif
