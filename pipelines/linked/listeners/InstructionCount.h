#ifndef PASSBLAME_PIPELINES_LINKED_LISTENERS_INSTRUCTIONCOUNT_H
#define PASSBLAME_PIPELINES_LINKED_LISTENERS_INSTRUCTIONCOUNT_H

#include "pipelines/linked/drivers/PassTracker.h"

#include "llvm/CodeGen/MachineFunction.h"

namespace passblame {

/// Counts the machine code of \p F if there is any, and otherwise its IR. Debug
/// info and labels do not count.
inline unsigned countInstructions(const PassTracker &Tracker,
                                  const llvm::Function &F) {
  const llvm::MachineFunction *MF = Tracker.machineCode(F);
  if (!MF)
    return F.getInstructionCount();
  unsigned Count = 0;
  for (const llvm::MachineBasicBlock &Block : *MF)
    for (const llvm::MachineInstr &I : Block)
      Count += !I.isMetaInstruction();
  return Count;
}

} // namespace passblame

#endif
