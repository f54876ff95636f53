// The options that run a part of the code generator.

#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_PARTIALPIPELINE_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_PARTIALPIPELINE_H

#include "llvm/Pass.h"
#include "llvm/Support/Error.h"

#include <vector>

namespace llvm {
class MachineModuleInfo;
class TargetMachine;
} // namespace llvm

namespace passblame {

struct Input;

/// The legacy passes that are registered so far.
std::vector<const llvm::PassInfo *> registeredPasses();

/// \p Option is named in the error.
llvm::Expected<const llvm::PassInfo *> findLegacyPass(llvm::StringRef Name,
                                                      llvm::StringRef Option);

bool worksOnMachineCode(const llvm::Pass &P);

struct PipelineStart {
  /// The passes ahead of it.
  std::vector<llvm::AnalysisID> Skipped;
  bool IsPastSelection = false;
};

/// Checks the start and stop options too. LLVM accepts a start that it never
/// reaches, and runs nothing.
llvm::Expected<PipelineStart> findStart(llvm::TargetMachine &Target);

/// LLVM also accepts a start that does not fit the input, and then fails in
/// some innocent pass.
llvm::Error checkStartFits(const PipelineStart &Start, const Input &In,
                           const llvm::MachineModuleInfo &Machine);

} // namespace passblame

#endif
