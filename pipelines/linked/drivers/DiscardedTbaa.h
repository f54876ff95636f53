#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_DISCARDEDTBAA_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_DISCARDEDTBAA_H

#include "llvm/IR/Module.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace passblame {

/// On one malformed !tbaa tag, the bitcode reader drops them all and says
/// nothing. This tells whether it did so as it read \p File into \p M.
bool hasDiscardedTbaa(llvm::MemoryBufferRef File, const llvm::Module &M);

} // namespace passblame

#endif
