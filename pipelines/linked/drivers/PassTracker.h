// Tracks which pass is running. Drivers report events, and listeners get them.
//
// A boundary is a point between passes. Execution N starts at boundary 2N - 1
// and ends at boundary 2N. Boundary 0 is the start of the run.

#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_PASSTRACKER_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_PASSTRACKER_H

#include "pipelines/blame/Assembly.h"
#include "pipelines/linked/drivers/Execution.h"
#include "pipelines/linked/drivers/Shortcut.h"
#include "proto/run.pb.h"
#include "support/process/Socket.h"

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueHandle.h"

namespace llvm {
class MachineFunction;
class MachineModuleInfoWrapperPass;
class OptPassGate;
class Pass;
} // namespace llvm

namespace passblame {

/// Listeners must leave the module as they find it, unless they have a run to
/// themselves.
class Listener {
public:
  virtual ~Listener() = default;

  /// The optimiser or the code generator is about to start.
  virtual void beginStage() {}
  virtual void before(const Execution &) {}
  virtual void after(const Execution &) {}
  /// In a run that lists skipped passes: the optimiser has been told not to run
  /// a pass on these functions.
  virtual void skipped(const Execution &, llvm::ArrayRef<llvm::Function *>) {}
  /// \p MF must be valid at this point. Its liveness analyses are available
  /// through \p Analyses.
  virtual void machineCheckpoint(llvm::MachineFunction & /*MF*/,
                                 llvm::Pass & /*Analyses*/) {}
  /// \p Output is set when the stage has written assembly to be compared.
  virtual void endStage(const Assembly * /*Output*/) {}
  /// Comes before endStage, if the stage has written an object to be compared.
  virtual void wroteObject(llvm::StringRef /*Object*/) {}
  /// The run ends, perhaps early.
  virtual void finish(v1::RunResult &) {}
};

class PassTracker {
public:
  PassTracker(const v1::Request &Request, const v1::RunSpec &Spec,
              const Socket &Job);
  ~PassTracker();

  void addListener(std::unique_ptr<Listener> New) {
    Listeners.push_back(std::move(New));
  }

  /// \name For drivers
  /// @{
  void beginStage(v1::Tool NewStage, llvm::Module &NewModule,
                  llvm::MachineModuleInfoWrapperPass *NewMachine = nullptr);
  /// The open execution has replaced the module as a whole.
  void replaceModule(llvm::Module &New) {
    M = &New;
    Unit.clear();
  }
  /// Counts on as if the optimiser of RunSpec.variant.start had run.
  void skipOptimizer();
  /// Reports what a later run needs in order to skip the optimiser.
  void reportOptimized(const std::string &Bitcode) const;
  /// Starts an execution on \p Functions, which is empty for a module pass.
  void enter(const Execution &Next, llvm::ArrayRef<llvm::Function *> Functions);
  /// Ends the open execution, if any. \p Added are the functions that the pass
  /// has added to its unit.
  void leave(llvm::ArrayRef<llvm::Function *> Added = {});
  /// In a run that lists skipped passes: the gate is about to be asked about an
  /// adaptor, which has to run.
  void expectAdaptor() { IsAdaptorNext = true; }
  /// Reports a pass of the optimiser that is not run.
  void skip(Execution Next, llvm::ArrayRef<llvm::Function *> Functions);
  /// Reports that an adaptor or an analysis is running. It does not count as an
  /// execution, but a crash in it is reported under its name.
  void idle(const PassName &Name, llvm::Function *On);
  /// A pass that runs passes of its own has an execution before, between and
  /// after them.
  struct Suspended {
    Execution What;
    llvm::SmallVector<llvm::WeakVH, 1> Unit;
  };
  Suspended suspend() const { return {Current, Unit}; }
  void resume(const Suspended &Outer);
  void machineCheckpoint(llvm::MachineFunction &MF, llvm::Pass &Analyses);
  void wroteObject(llvm::StringRef Object);
  void endStage(const Assembly *Output = nullptr);
  /// Sends what is left to the job, and ends the process.
  [[noreturn]] void finish();
  /// @}

  /// \name For listeners
  /// @{
  const v1::Request &request() const { return Request; }
  const v1::RunSpec &spec() const { return Spec; }
  llvm::Module &module() const { return *M; }
  v1::Tool stage() const { return Stage; }
  bool generatesCode() const {
    return (Request.tool() == v1::TOOL_LLC || Request.codegen()) &&
           !Spec.inquiry().measure().has_limit();
  }
  bool isLastStage() const { return Stage == v1::TOOL_LLC || !generatesCode(); }
  /// The current boundary, as used in v1::Window.
  unsigned boundary() const { return Boundary; }
  /// Calls \p Visit for each function that the current execution is meant to
  /// work on, and that still exists.
  void forEachInReach(llvm::function_ref<void(llvm::Function &)> Visit) const;
  /// Returns null before instruction selection, and after \p F is emitted.
  llvm::MachineFunction *machineFunction(const llvm::Function &F) const;
  /// Like machineFunction(), but also returns null while the function is empty:
  /// before its instructions are selected, and after selection fails.
  llvm::MachineFunction *machineCode(const llvm::Function &F) const;
  /// Whether the machine code of \p F has been written and freed.
  bool isEmitted(const llvm::Function &F) const;
  /// Whether machine passes have started on \p F. Its IR need not stay valid.
  bool isLowered(const llvm::Function &F) const;
  v1::Finding site(const Execution &At) const {
    return siteOf(At, Spec.variant().twin(), Stage);
  }
  /// Returns the pass that ran between the previous boundary and this one. The
  /// finding names no pass if only adaptors and analyses ran.
  v1::Finding lastPassSite() const;
  /// Sends \p Part to the job at once, because the run may crash later.
  void report(const v1::RunResult &Part) const { Job.send(Part); }
  void report(const v1::Failure &Failed) const;
  void reportOutput(llvm::StringRef Output) const;
  /// Reports a failure of the IR verifier, after which no pass can be judged.
  /// Printing broken IR can crash, so \p Diff is called only afterwards.
  void reportBrokenIR(const v1::Failure &Failed,
                      llvm::function_ref<std::string()> Diff = nullptr);
  bool isBroken() const { return IsBroken; }
  /// @}

  /// Counts a query of the -opt-bisect-limit gate. Returns whether the spec
  /// lets the pass run.
  bool countGate();

private:
  void finishIfAtStop();
  void advance(unsigned To);
  void recordSite(const Execution &Now, llvm::Function *On);

  const v1::Request &Request;
  const v1::RunSpec &Spec;
  const Socket &Job;
  std::vector<std::unique_ptr<Listener>> Listeners;
  std::unique_ptr<llvm::OptPassGate> Gate;

  v1::Tool Stage = v1::TOOL_UNSPECIFIED;
  llvm::Module *M = nullptr;
  llvm::MachineModuleInfoWrapperPass *Machine = nullptr;
  llvm::DenseSet<const llvm::Function *> Lowered;

  Execution Current;
  /// A pass may delete its loop or function, so these are noted beforehand.
  llvm::SmallVector<llvm::WeakVH, 1> Unit;
  bool IsOpen = false, IsBroken = false, IsAdaptorNext = false;
  unsigned Boundary = 0;
  llvm::WeakVH RecordedFunction;
  unsigned GateCount = 0, GateOffset = 0, PendingGate = 0;
  llvm::DenseMap<uint64_t, unsigned> Occurrences;
  Visits InCodegen;
};

/// Returns the name of \p F as it is printed in IR, without the @ and the
/// quotes. It is unique in the module, and valid UTF-8.
std::string nameOf(const llvm::Function &F);
llvm::Function *findFunction(llvm::Module &M, llvm::StringRef Name);

} // namespace passblame

#endif
