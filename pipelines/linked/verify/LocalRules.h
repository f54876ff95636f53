#ifndef PASSBLAME_PIPELINES_LINKED_VERIFY_LOCALRULES_H
#define PASSBLAME_PIPELINES_LINKED_VERIFY_LOCALRULES_H

#include "llvm/IR/Instruction.h"

namespace passblame {

/// Whether the verifier's rules for \p I look no further than its block, its
/// function's header, its metadata, and its own operands and users. An opcode
/// that a later LLVM adds is not taken to be so.
bool hasOnlyLocalRules(const llvm::Instruction &I);

} // namespace passblame

#endif
