#include "pipelines/linked/drivers/CodegenEvents.h"

#include "pipelines/linked/Compat.h"
#include "pipelines/linked/Text.h"
#include "pipelines/linked/drivers/CrashHandlers.h"
#include "pipelines/linked/drivers/Twins.h"

#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/CallGraphSCCPass.h"
#include "llvm/Analysis/LoopPass.h"
#include "llvm/Analysis/RegionInfo.h"
#include "llvm/Analysis/RegionPass.h"
#include "llvm/CodeGen/LiveIntervals.h"
#include "llvm/CodeGen/LiveVariables.h"
#include "llvm/CodeGen/MachineFunctionPass.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/CodeGen/Passes.h"
#include "llvm/IR/LegacyPassManagers.h"

using namespace llvm;

namespace passblame {
namespace {

using Step = CodegenEvents::Step;

/// A pass that changes nothing and reports that the pipeline is between
/// \p Previous and \p Next.
template <typename Kind> class Probe : public Kind {
public:
  Probe(CodegenEvents &Owner, const Step *Previous, const Step *Next)
      : Kind(ID), Owner(Owner), Previous(Previous), Next(Next) {}

  StringRef getPassName() const override { return "passblame probe"; }
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.setPreservesAll();
  }
  // Passes are initialised in order and finalised in reverse.
  using Kind::doFinalization;
  using Kind::doInitialization;
  bool doInitialization(Module &) override {
    Owner.initializing(Next);
    return false;
  }
  bool doFinalization(Module &) override {
    Owner.finalizing(Previous);
    return false;
  }

protected:
  bool reach(ArrayRef<Function *> Functions) {
    Owner.reach(Next, Functions);
    return false;
  }

private:
  static inline char ID;
  CodegenEvents &Owner;
  const Step *Previous, *Next;
};

struct ModuleProbe final : Probe<ModulePass> {
  using Probe::Probe;
  bool runOnModule(Module &) override { return reach({}); }
};

struct CallGraphProbe final : Probe<CallGraphSCCPass> {
  using Probe::Probe;
  bool runOnSCC(CallGraphSCC &SCC) override {
    SmallVector<Function *> Functions;
    for (CallGraphNode *Node : SCC)
      if (Function *F = Node->getFunction())
        Functions.push_back(F);
    return reach(Functions);
  }
};

struct FunctionProbe final : Probe<FunctionPass> {
  using Probe::Probe;
  bool runOnFunction(Function &F) override { return reach(&F); }
};

struct LoopProbe final : Probe<LoopPass> {
  using Probe::Probe;
  bool runOnLoop(Loop *L, LPPassManager &) override {
    return reach(L->getHeader()->getParent());
  }
};

struct RegionProbe final : Probe<RegionPass> {
  using Probe::Probe;
  bool runOnRegion(Region *R, RGPassManager &) override {
    return reach(R->getEntry()->getParent());
  }
};

/// Keeps the same analyses alive as the machine verifier that it replaces.
class Checkpoint final : public FunctionPass {
public:
  static inline char ID;
  explicit Checkpoint(PassTracker &Tracker)
      : FunctionPass(ID), Tracker(Tracker) {}

  StringRef getPassName() const override { return "passblame checkpoint"; }
  void getAnalysisUsage(AnalysisUsage &Usage) const override {
    Usage.addUsedIfAvailable<compat::LiveStacksPass>();
    Usage.addUsedIfAvailable<LiveVariablesWrapperPass>();
    Usage.addUsedIfAvailable<SlotIndexesWrapperPass>();
    Usage.addUsedIfAvailable<LiveIntervalsWrapperPass>();
    Usage.setPreservesAll();
  }
  bool runOnFunction(Function &F) override {
    if (MachineFunction *MF = Tracker.machineFunction(F))
      Tracker.machineCheckpoint(*MF, *this);
    return false;
  }

private:
  PassTracker &Tracker;
};

// These members are protected in LLVM, and have no accessors.
struct MachinePassAccess : MachineFunctionPass {
  static constexpr auto RequiredProperties =
      &MachinePassAccess::getRequiredProperties;
};
struct TopLevelAccess : PMTopLevelManager {
  static constexpr auto Managers = &TopLevelAccess::PassManagers;
};
struct ManagerAccess : PMDataManager {
  static constexpr auto Passes = &ManagerAccess::PassVector;
};

} // namespace

static Pass *createProbe(PassManagerType Kind, CodegenEvents &Owner,
                         const Step *Previous, const Step *Next) {
  switch (Kind) {
  case PMT_ModulePassManager:
    return new ModuleProbe(Owner, Previous, Next);
  case PMT_CallGraphPassManager:
    return new CallGraphProbe(Owner, Previous, Next);
  case PMT_LoopPassManager:
    return new LoopProbe(Owner, Previous, Next);
  case PMT_RegionPassManager:
    return new RegionProbe(Owner, Previous, Next);
  default:
    return new FunctionProbe(Owner, Previous, Next);
  }
}

static StringRef argumentOf(const Pass &P) {
  const PassInfo *Info = Pass::lookupPassInfo(P.getPassID());
  return Info ? Info->getPassArgument() : "";
}

static AnalysisID freeingPass() {
  static AnalysisID Id =
      std::unique_ptr<Pass>(createFreeMachineFunctionPass())->getPassID();
  return Id;
}

CodegenEvents::CodegenEvents(PassTracker &Tracker, const SmallString<0> &Output,
                             bool WritesCode)
    : Tracker(Tracker), Output(Output), WritesCode(WritesCode) {
  for (const PassInfo *Info : registeredPasses())
    TimesAdded[Info->getTypeInfo()] = 0;
}

void CodegenEvents::startAt(const PipelineStart &Start) {
  StartsLate = Start.IsPastSelection;
  // Instance numbers count from the start of the whole pipeline.
  for (AnalysisID Id : Start.Skipped)
    if (auto Count = TimesAdded.find(Id); Count != TimesAdded.end())
      ++Count->second;
}

void CodegenEvents::add(Pass *P) {
  std::unique_ptr<Pass> Owned(P);
  AnalysisID Id = P->getPassID();
  if (argumentOf(*P) == "machineverifier") {
    PassManager::add(new Checkpoint(Tracker));
    return;
  }
  if (Id == freeingPass()) {
    // Keep the machine functions, which are compared at the end of the stage.
    if (!WritesCode)
      return;
    // Options such as -stop-before can name neither the assembly printer nor
    // the passes that the manager adds, so those get no instance number.
    Emitter = LastAdded->getPassID();
    Instances.erase(LastAdded);
  }
  LastAdded = P;
  if (Id == &MachineModuleInfoWrapperPass::ID)
    AnyAddedPass = P;
  if (auto Count = TimesAdded.find(Id); Count != TimesAdded.end())
    Instances[P] = Count->second++;
  PassManager::add(Owned.release());
}

const Step *CodegenEvents::describe(Pass &P) {
  if (P.getAsPMDataManager() || P.getPassID() == &Checkpoint::ID)
    return nullptr;
  InMachineCode |= worksOnMachineCode(P);

  const PassInfo *Info = Pass::lookupPassInfo(P.getPassID());
  PassKind Kind = P.getPassKind();
  auto Instance = Instances.find(&P);
  Step &New = Steps.emplace_back();
  New.What.Name = {argumentOf(P), Labels.emplace_back(P.getPassName())};
  if (Instance != Instances.end())
    New.What.Name.Instance = Instance->second;
  if (Kind == PT_Module)
    New.What.Reach = v1::REACH_MODULE;
  else if (Kind == PT_CallGraphSCC)
    New.What.Reach = v1::REACH_CALL_GRAPH;
  New.What.OnMachineCode = InMachineCode;
  New.IsHelper = (Info && Info->isAnalysis()) || P.getPassID() == freeingPass();
  New.What.Emits = P.getPassID() == Emitter;
  // Without RTTI, a MachineFunctionPass is recognised by the kind of printer
  // pass that it creates.
  if (StartsLate && Kind == PT_Function &&
      std::unique_ptr<Pass>(P.createPrinterPass(nulls(), ""))->getPassID() ==
          &MachineFunctionPrinterPassID)
    New.RequiredProperties = (static_cast<MachineFunctionPass &>(P).*
                              MachinePassAccess::RequiredProperties)();
  return &New;
}

/// Only an LLVM with assertions checks this itself.
void CodegenEvents::checkRequiredProperties(const Step &Next,
                                            const Function &F) const {
  const MachineFunction *MF = StartsLate ? Tracker.machineFunction(F) : nullptr;
  if (!MF ||
      MF->getProperties().verifyRequiredProperties(Next.RequiredProperties))
    return;
  std::string Complaint;
  raw_string_ostream Stream(Complaint);
  Stream << F.getName()
         << " does not fit the start of the pipeline: " << Next.What.Name.Label
         << " needs ";
  Next.RequiredProperties.print(Stream);
  recordAndExit(ExitCause::Refusal, Complaint);
}

void CodegenEvents::observe(PMDataManager &Manager) {
  SmallVector<Pass *, 16> &Schedule = Manager.*ManagerAccess::Passes;
  const Step *Previous = nullptr;
  auto AddProbe = [&](const Step *Next) {
    if (Previous || Next)
      Manager.add(
          createProbe(Manager.getPassManagerType(), *this, Previous, Next),
          /*ProcessAnalysis=*/false);
    Previous = Next;
  };
  for (Pass *P : std::exchange(Schedule, {})) {
    // A checkpoint ends the open execution itself.
    if (P->getPassID() != &Checkpoint::ID)
      AddProbe(describe(*P));
    Schedule.push_back(P);
    if (PMDataManager *Inner = P->getAsPMDataManager())
      observe(*Inner);
  }
  AddProbe(nullptr);
}

void CodegenEvents::observeAll() {
  PMTopLevelManager &Top =
      *AnyAddedPass->getResolver()->getPMDataManager().getTopLevelManager();
  for (PMDataManager *Manager : Top.*TopLevelAccess::Managers)
    observe(*Manager);
}

v1::RunResult CodegenEvents::list() {
  observeAll();
  v1::RunResult Result;
  for (const Step &Each : Steps) {
    if (Each.IsHelper && !Tracker.spec().inquiry().with_analyses())
      continue;
    v1::ListedPass &Listed = *Result.add_passes();
    Listed.set_is_analysis(Each.IsHelper);
    Listed.set_stage(v1::TOOL_LLC);
    Listed.set_pass(toUtf8(Each.What.Name.Pass));
    Listed.set_pass_label(toUtf8(Each.What.Name.Label));
    Listed.set_on_machine_code(Each.What.OnMachineCode);
    if (Each.What.Name.Instance)
      Listed.set_instance(*Each.What.Name.Instance);
  }
  return Result;
}

void CodegenEvents::observeAndRun(Module &M) {
  observeAll();
  PhaseScope Running(Phase::InPass);
  run(M);
}

void CodegenEvents::reach(const Step *Next, ArrayRef<Function *> Functions) {
  if (std::exchange(IsEmitting, false)) {
    Parts.back().End = Output.size();
    crashRecord().SourcesAreOptional = false;
  }
  Function *First = Functions.empty() ? nullptr : Functions.front();
  // Machine passes return at once from a function that is emitted elsewhere.
  bool IsSkipped = Next && Next->What.OnMachineCode && First &&
                   First->hasAvailableExternallyLinkage();
  if (!Next || IsSkipped) {
    Tracker.leave();
  } else if (Next->IsHelper) {
    Tracker.idle(Next->What.Name, First);
  } else {
    if (First)
      checkRequiredProperties(*Next, *First);
    Tracker.enter(Next->What, Functions);
    if (Next->What.Emits) {
      IsEmitting = true;
      Parts.push_back({nameOf(*First), Output.size()});
      crashRecord().SourcesAreOptional = hasDebugInfo(Tracker.module());
    }
  }
}

void CodegenEvents::initializing(const Step *Next) {
  if (!Next)
    Tracker.leave();
  else if (Next->IsHelper || Next->What.OnMachineCode)
    Tracker.idle(Next->What.Name, nullptr);
  else
    Tracker.enter({Next->What.Name, v1::REACH_MODULE, /*OnMachineCode=*/false,
                   /*Initializes=*/true},
                  {});
}

void CodegenEvents::finalizing(const Step *Previous) {
  // Finalisation frees what machine functions point to.
  if (!std::exchange(IsFinalizing, true) && !WritesCode)
    Tracker.endStage();
  if (Previous && Previous->What.Emits)
    Tracker.enter(
        {Previous->What.Name, v1::REACH_MODULE, /*OnMachineCode=*/true}, {});
  else if (Previous)
    Tracker.idle(Previous->What.Name, nullptr);
}

} // namespace passblame
