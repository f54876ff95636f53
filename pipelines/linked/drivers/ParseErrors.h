// Explains why a file cannot be read as a module.

#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_PARSEERRORS_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_PARSEERRORS_H

#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace llvm {
class Module;
class SMDiagnostic;
} // namespace llvm

namespace passblame {

llvm::Error explainParseError(llvm::MemoryBufferRef File,
                              const llvm::SMDiagnostic &Problem);

/// Returns whether functions refer to attribute groups although \p Text defines
/// none. LLVM reads the missing groups as empty.
bool lacksAttributes(llvm::StringRef Text);

/// LLVM reads an empty file as a valid module. Calling that clean would hide
/// whatever failed to write it.
llvm::Error checkHasContent(llvm::MemoryBufferRef File, const llvm::Module &M);

} // namespace passblame

#endif
