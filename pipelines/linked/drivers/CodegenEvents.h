#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_CODEGENEVENTS_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_CODEGENEVENTS_H

#include "pipelines/linked/drivers/PartialPipeline.h"
#include "pipelines/linked/drivers/PassTracker.h"

#include "llvm/ADT/SmallString.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/IR/LegacyPassManager.h"

#include <deque>

namespace llvm {
class PMDataManager;
} // namespace llvm

namespace passblame {

/// A legacy pass manager that reports each pass execution to a PassTracker.
///
/// The legacy pass manager has no callbacks, so this class inserts probe passes
/// between the real ones. It does so after the schedule is complete. The probes
/// then cannot change the schedule, and they also surround the passes that the
/// manager adds on its own.
class CodegenEvents final : public llvm::legacy::PassManager {
public:
  /// \p Output is where the last pass writes: code, or else machine IR.
  CodegenEvents(PassTracker &Tracker, const llvm::SmallString<0> &Output,
                bool WritesCode);

  /// Puts a checkpoint in the place of each machine verifier.
  void add(llvm::Pass *P) override;

  /// Must be called before any pass is added.
  void startAt(const PipelineStart &Start);

  v1::RunResult list();
  /// Runs the passes. Also ends the stage, unless the pipeline writes code.
  void observeAndRun(llvm::Module &M);
  const std::vector<AssemblyPart> &parts() const { return Parts; }

  /// A scheduled pass.
  struct Step {
    Execution What;
    /// Whether it is an analysis or the pass that frees machine functions.
    bool IsHelper = false;
    /// The properties that the pass requires of a machine function.
    llvm::MachineFunctionProperties RequiredProperties;
  };
  /// The probes call these. \p Next is null if a nested manager or a checkpoint
  /// follows the probe.
  void reach(const Step *Next, llvm::ArrayRef<llvm::Function *> Functions);
  void initializing(const Step *Next);
  void finalizing(const Step *Previous);

private:
  void observe(llvm::PMDataManager &Manager);
  void observeAll();
  const Step *describe(llvm::Pass &P);
  void checkRequiredProperties(const Step &Next, const llvm::Function &F) const;

  PassTracker &Tracker;
  const llvm::SmallString<0> &Output;
  const bool WritesCode;
  /// The nested pass managers can be reached only through a pass.
  llvm::Pass *AnyAddedPass = nullptr;
  llvm::Pass *LastAdded = nullptr;
  llvm::AnalysisID Emitter = nullptr;
  /// Counts only the passes that an option can name. The others are not
  /// registered until they are created.
  llvm::DenseMap<llvm::AnalysisID, unsigned> TimesAdded;
  llvm::DenseMap<llvm::Pass *, unsigned> Instances;
  std::deque<Step> Steps;
  std::deque<std::string> Labels;
  bool StartsLate = false, InMachineCode = false, IsFinalizing = false,
       IsEmitting = false;
  std::vector<AssemblyPart> Parts;
};

} // namespace passblame

#endif
