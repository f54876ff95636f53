// The options that run a part of the code generator.

#ifndef PASSBLAME_PIPELINES_RUN_PARTIALPIPELINE_H
#define PASSBLAME_PIPELINES_RUN_PARTIALPIPELINE_H

#include "llvm/Pass.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace llvm {
class TargetMachine;
} // namespace llvm

namespace passblame {

/// The legacy passes that are registered so far.
std::vector<const llvm::PassInfo *> registeredPasses();

/// \p Option is named in the error.
llvm::Expected<const llvm::PassInfo *> findLegacyPass(llvm::StringRef Name,
                                                      llvm::StringRef Option);

/// Checks the start and stop options, and returns the passes that the start
/// leaves out. LLVM accepts a start that it never reaches, and runs nothing.
llvm::Expected<std::vector<llvm::AnalysisID>>
passesBeforeStart(llvm::TargetMachine &Target);

} // namespace passblame

#endif
