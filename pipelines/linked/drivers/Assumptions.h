#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_ASSUMPTIONS_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_ASSUMPTIONS_H

#include "llvm/IR/Module.h"

namespace passblame {

/// Drops what lets a later pass assume more than the instructions say, such as
/// `nsw`, `range` and `!tbaa`. A correct module stays correct.
void dropAssumptions(llvm::Module &M);

} // namespace passblame

#endif
