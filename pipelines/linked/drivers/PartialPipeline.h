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

/// Looks up the pass called \p Name. An error names \p Option as its source.
llvm::Expected<const llvm::PassInfo *> findLegacyPass(llvm::StringRef Name,
                                                      llvm::StringRef Option);

bool worksOnMachineCode(const llvm::Pass &P);

struct PipelineStart {
  /// The passes that come before the start.
  std::vector<llvm::AnalysisID> Skipped;
  bool IsPastSelection = false;
};

/// Finds where the pipeline starts, and validates the -start-* and -stop-*
/// options. LLVM itself accepts a start that it never reaches, and runs
/// nothing.
llvm::Expected<PipelineStart> findStart(llvm::TargetMachine &Target);

/// Checks that the input is in the form that the first pass expects. LLVM does
/// not, and then fails in a pass that is not at fault.
llvm::Error checkStartFits(const PipelineStart &Start, const Input &In,
                           const llvm::MachineModuleInfo &Machine);

} // namespace passblame

#endif
