// A stamp is a cheap hash of everything that a verifier reads. While a stamp is
// unchanged, the code needs no new verification. A stamp hashes pointers, so
// unlike a fingerprint it can be compared only within one process.

#ifndef PASSBLAME_PIPELINES_LINKED_COMPARE_STAMP_H
#define PASSBLAME_PIPELINES_LINKED_COMPARE_STAMP_H

#include <array>
#include <cstdint>
#include <utility>

namespace llvm {
class BasicBlock;
class Function;
class MachineFunction;
class Module;
class Pass;
} // namespace llvm

namespace passblame {

uint64_t stamp(const llvm::Function &F);

/// Covers the module's target, and all of the function except its blocks.
uint64_t stampHeader(const llvm::Function &F);

/// Covers the block's instructions, but not what uses them.
uint64_t stamp(const llvm::BasicBlock &Block);

/// Covers everything in the module except the bodies of its functions.
uint64_t stampGlobals(const llvm::Module &M);

uint64_t stamp(const llvm::MachineFunction &MF);

/// The stamps of the slot indexes, the live ranges and the live stack slots, in
/// that order. A stamp is zero if its analysis is not available. A pass can
/// break these analyses without changing any instruction.
using LivenessStamps = std::array<uint64_t, 3>;
LivenessStamps stampLiveness(const llvm::MachineFunction &MF,
                             llvm::Pass &Analyses);

/// Stores \p New in \p Stored, and returns whether that changed it.
inline bool updateHash(uint64_t &Stored, uint64_t New) {
  return std::exchange(Stored, New) != New;
}

} // namespace passblame

#endif
