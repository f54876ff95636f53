// Makes the evaluator's copies of functions, variables and constants.

#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_CODE_TRANSLATE_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_CODE_TRANSLATE_H

#include "pipelines/linked/evaluator/code/Snapshot.h"

namespace passblame::evaluator {

/// Fills in the body and the hash of \p Into.
void translate(const llvm::Function &F, Snapshot &Module, Symbol &Into);
/// Fills in the hash of \p Into, and its fields for a variable.
void translate(const llvm::GlobalVariable &Variable, Snapshot &Module,
               Symbol &Into);
/// Appends the lanes of \p Value, whose type has to be supported.
void translate(const llvm::Constant &Value, Snapshot &Module,
               std::vector<Lane> &Into);

/// The flags that the attributes of \p F give to all of its arithmetic.
Flags flagsOfFloats(const llvm::Function &F);
Flags flagsOf(const llvm::Instruction &I, Flags OfFloats);
AliasTags aliasTagsOf(const llvm::Instruction &I);
uint64_t unseenPartOf(const llvm::Instruction &I);

/// Sets the hash of each op, and returns one of the whole. They hold addresses,
/// so they serve only to be compared.
uint64_t hashOps(Code &Body);

inline uint64_t mix(uint64_t Hash, const Lane &Value) {
  return mix(mix(Hash, Value.Bits),
             static_cast<uint64_t>(Value.Is) << 1 | Value.MayBeUndef);
}

} // namespace passblame::evaluator

#endif
