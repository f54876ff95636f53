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

/// A legacy pass manager that turns its work into events.
///
/// It has no callbacks, so probes stand between its passes. They go in once
/// the schedule is complete: that way they cannot disturb it, and they also
/// surround the passes that the manager schedules on its own.
class CodegenEvents final : public llvm::legacy::PassManager {
public:
  /// \p Output is where the last pass writes: code, or else machine IR.
  CodegenEvents(PassTracker &Tracker, const llvm::SmallString<0> &Output,
                bool WritesCode);

  /// Puts a checkpoint in the place of each machine verifier.
  void add(llvm::Pass *P) override;

  /// Comes before any pass is added.
  void startAt(const PipelineStart &Start);

  v1::RunResult list();
  /// Ends the stage too, unless code is written.
  void observeAndRun(llvm::Module &M);
  const std::vector<AssemblyPart> &parts() const { return Parts; }

  /// A scheduled pass.
  struct Step {
    Execution What;
    bool IsHelper = false;
    bool Emits = false;
    /// What a function has to be for the pass to work on it.
    llvm::MachineFunctionProperties RequiredProperties;
  };
  /// For probes. \p Next is null where a manager or a checkpoint follows.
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
  /// Any pass leads to the managers.
  llvm::Pass *AnyAddedPass = nullptr;
  llvm::Pass *LastAdded = nullptr;
  llvm::AnalysisID Emitter = nullptr;
  /// For the passes that flags can name. Others register as they are made.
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
