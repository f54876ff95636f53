// A stamp is a cheap hash of all that a verifier reads. It is made of pointers,
// so it means something within one process only: while it stays, nothing needs
// verifying.

#ifndef PASSBLAME_PIPELINES_LINKED_COMPARE_STAMP_H
#define PASSBLAME_PIPELINES_LINKED_COMPARE_STAMP_H

#include <array>
#include <cstdint>

namespace llvm {
class Function;
class MachineFunction;
class Module;
class Pass;
} // namespace llvm

namespace passblame {

uint64_t stamp(const llvm::Function &F);

/// All of the module but the bodies of its functions.
uint64_t stampGlobals(const llvm::Module &M);

uint64_t stamp(const llvm::MachineFunction &MF);

/// For the slot indexes, the live ranges and the live stack slots that
/// \p Analyses can reach, or zero for one that it cannot. They can break while
/// the instructions stay the same.
using LivenessStamps = std::array<uint64_t, 3>;
LivenessStamps stampLiveness(const llvm::MachineFunction &MF,
                             llvm::Pass &Analyses);

} // namespace passblame

#endif
