#include "pipelines/linked/drivers/PassTracker.h"

#include "pipelines/blame/Runner.h"
#include "pipelines/linked/Compat.h"
#include "pipelines/linked/drivers/CrashHandlers.h"
#include "pipelines/linked/drivers/Twins.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/CodeGen/MachineFunction.h"
#include "llvm/CodeGen/MachineModuleInfo.h"
#include "llvm/IR/OptBisect.h"
#include "llvm/Support/JSON.h"

#include <unistd.h>

using namespace llvm;

namespace passblame {
namespace {

/// Receives exactly the queries that -opt-bisect-limit numbers.
class CountingGate final : public OptPassGate {
public:
  explicit CountingGate(PassTracker &Tracker) : Tracker(Tracker) {}

  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef Pass,
                     StringRef Unit) PASSBLAME_GATE_CONST override {
    if (!Tracker.countGate())
      return false;
    OptPassGate &UserGate = getGlobalPassGate();
    return !UserGate.isEnabled() || UserGate.shouldRunPass(Pass, Unit);
  }

private:
  PassTracker &Tracker;
};

} // namespace

std::string nameOf(const Function &F) {
  if (F.hasName() && json::isUTF8(F.getName()))
    return F.getName().str();
  std::string Printed;
  raw_string_ostream Stream(Printed);
  F.printAsOperand(Stream, /*PrintType=*/false);
  return StringRef(Printed).drop_front().trim('"').str();
}

Function *findFunction(Module &M, StringRef Name) {
  if (Function *Named = M.getFunction(Name))
    return Named;
  if (Name.empty() || (!isDigit(Name[0]) && !Name.contains('\\')))
    return nullptr;
  auto Found = find_if(M, [&](Function &F) { return nameOf(F) == Name; });
  return Found == M.end() ? nullptr : &*Found;
}

PassTracker::PassTracker(const v1::Request &Request, const v1::RunSpec &Spec,
                         const Socket &Job)
    : Request(Request), Spec(Spec), Job(Job),
      Gate(std::make_unique<CountingGate>(*this)), InCodegen(Spec) {}

PassTracker::~PassTracker() = default;

void PassTracker::beginStage(v1::Tool NewStage, Module &NewModule,
                             MachineModuleInfoWrapperPass *NewMachine) {
  Stage = crashRecord().At.Stage = NewStage;
  M = &NewModule;
  Machine = NewMachine;
  GateOffset = crashRecord().At.BisectOffset = GateCount;
  Occurrences.clear();
  if (Spec.numbers_passes())
    M->getContext().setOptPassGate(*Gate);
  PhaseScope Internal(Phase::Internal);
  for (auto &Each : Listeners)
    Each->beginStage();
}

void PassTracker::skipOptimizer() {
  const v1::CodegenStart &Start = Spec.variant().start();
  Current.Ordinal = Start.executions();
  GateCount = Start.last_opt_bisect_limit();
  advance(boundaryBefore(Current.Ordinal + 1));
  v1::RunResult Part;
  Part.set_optimizer_executions(Current.Ordinal);
  report(Part);
}

void PassTracker::reportOptimized(const std::string &Bitcode) const {
  v1::RunResult Part;
  v1::CodegenStart &Start = *Part.mutable_codegen_start();
  // Replays copy it, and a message has a limit.
  if (Bitcode.size() < size_t{256} << 20)
    Start.set_module(Bitcode);
  Start.set_executions(Current.Ordinal);
  Start.set_last_opt_bisect_limit(GateCount);
  report(Part);
}

bool PassTracker::countGate() {
  ++GateCount;
  // The new pass manager queries the gate before a pass starts. A legacy pass
  // queries it itself, while it runs.
  if (Stage == v1::TOOL_OPT)
    PendingGate = GateCount;
  else if (IsOpen && !Current.BisectLimit)
    Current.BisectLimit = crashRecord().At.BisectLimit = GateCount;
  const v1::Measuring &Range = Spec.inquiry().measure();
  if (std::exchange(IsAdaptorNext, false)) {
    v1::RunResult Part;
    Part.mutable_measurement()->add_adaptors(GateCount);
    report(Part);
    return true;
  }
  bool IsInRange = GateCount > Range.skip() &&
                   (!Range.has_limit() || GateCount <= Range.limit());
  return (IsInRange || Stage != v1::TOOL_OPT ||
          is_contained(Range.keep(), GateCount)) &&
         !is_contained(Spec.variant().skip(), GateCount);
}

void PassTracker::recordSite(const Execution &Now, Function *On) {
  CrashRecord::Site &At = crashRecord().At;
  At.Pass.set(Now.Name.Pass);
  At.Label.set(Now.Name.Label);
  At.Instance = Now.Name.Instance;
  At.Execution = Now.Ordinal;
  At.Occurrence = Now.Occurrence;
  At.BisectLimit = Now.BisectLimit;
  if (!On || On != RecordedFunction) {
    At.Function.set(On ? nameOf(*On) : "");
    RecordedFunction = On;
  }
}

void PassTracker::finishIfAtStop() {
  if (Spec.has_stop_at() && Boundary >= Spec.stop_at())
    finish();
}

void PassTracker::advance(unsigned To) {
  finishIfAtStop();
  Boundary = crashRecord().Boundary = To;
}

void PassTracker::enter(const Execution &Next, ArrayRef<Function *> Functions) {
  leave();
  PhaseScope Internal(Phase::Internal);
  Function *First = Functions.empty() ? nullptr : Functions.front();
  unsigned Ordinal = Current.Ordinal + 1;
  if (Stage == v1::TOOL_LLC)
    if (const auto *Whole = InCodegen.enter(First, Ordinal, GateCount)) {
      Ordinal = Whole->first_execution();
      GateCount = Whole->last_opt_bisect_limit();
    }
  advance(boundaryBefore(Ordinal));
  Current = Next;
  Current.Ordinal = Ordinal;
  Current.BisectOffset = GateOffset;
  bool Resumes = Next.Ordinal != 0;
  if (!Resumes)
    Current.BisectLimit = PendingGate;
  PendingGate = 0;
  if (!equal(Unit, Functions))
    Unit.assign(Functions.begin(), Functions.end());
  if (Spec.numbers_passes() && !Resumes && !Next.Initializes)
    Current.Occurrence = ++Occurrences[hash_combine(
        Current.Name.Label, First ? First->getName() : "")];
  recordSite(Current, First);

  if (Ordinal == Spec.variant().strip_before())
    makeTwin(v1::TWIN_PLAIN, v1::DEBUG_INFO_ORIGINAL, *M, Machine);
  for (auto &Each : Listeners)
    Each->before(Current);
  finishIfAtStop();
  if (Current.OnMachineCode)
    Lowered.insert(Functions.begin(), Functions.end());
  IsOpen = true;
}

void PassTracker::leave(ArrayRef<Function *> Added) {
  if (!std::exchange(IsOpen, false))
    return;
  PhaseScope Internal(Phase::Internal);
  advance(boundaryAfter(Current.Ordinal));
  for (Function *F : Added)
    if (!is_contained(Unit, F))
      Unit.emplace_back(F);
  for (auto &Each : Listeners)
    Each->after(Current);
}

void PassTracker::resume(const Suspended &Outer) {
  SmallVector<Function *, 1> Surviving;
  for (Value *Member : Outer.Unit)
    if (Member)
      Surviving.push_back(cast<Function>(Member));
  enter(Outer.What, Surviving);
}

void PassTracker::skip(Execution Next, ArrayRef<Function *> Functions) {
  PhaseScope Internal(Phase::Internal);
  Next.BisectLimit = PendingGate;
  for (auto &Each : Listeners)
    Each->skipped(Next, Functions);
}

void PassTracker::idle(const PassName &Name, Function *On) {
  leave();
  PendingGate = 0;
  IsAdaptorNext = false;
  recordSite({.Name = Name, .Ordinal = Current.Ordinal}, On);
}

void PassTracker::machineCheckpoint(MachineFunction &MF, Pass &Analyses) {
  leave();
  PhaseScope Internal(Phase::Internal);
  for (auto &Each : Listeners)
    Each->machineCheckpoint(MF, Analyses);
}

void PassTracker::wroteObject(StringRef Object) {
  leave();
  PhaseScope Internal(Phase::Internal);
  for (auto &Each : Listeners)
    Each->wroteObject(Object);
}

void PassTracker::endStage(const Assembly *Output) {
  leave();
  PhaseScope Internal(Phase::Internal);
  // The end of a stage is an odd boundary, as if another execution started.
  advance(boundaryBefore(Current.Ordinal + 1));
  for (auto &Each : Listeners)
    Each->endStage(Output);
}

void PassTracker::finish() {
  crashRecord().CurrentPhase = Phase::Internal;
  v1::RunResult Last;
  for (auto &Each : Listeners)
    Each->finish(Last);
  InCodegen.finish(Last);
  Last.set_last_opt_bisect_limit(GateCount);
  Last.set_finished(true);
  report(Last);
  _exit(0);
}

void PassTracker::forEachInReach(function_ref<void(Function &)> Visit) const {
  if (Current.Reach == v1::REACH_MODULE)
    for (Function &F : *M)
      Visit(F);
  for (Value *Member : Unit)
    if (Member && cast<Function>(Member)->getParent())
      Visit(*cast<Function>(Member));
}

MachineFunction *PassTracker::machineFunction(const Function &F) const {
  return Machine ? Machine->getMMI().getMachineFunction(F) : nullptr;
}

MachineFunction *PassTracker::machineCode(const Function &F) const {
  MachineFunction *MF = machineFunction(F);
  return MF && !MF->empty() ? MF : nullptr;
}

bool PassTracker::isEmitted(const Function &F) const {
  return !machineFunction(F) && isLowered(F);
}

bool PassTracker::isLowered(const Function &F) const {
  return Machine && (Lowered.contains(&F) || machineFunction(F));
}

v1::Finding PassTracker::lastPassSite() const {
  if (!isBeforePass(Boundary))
    return site(Current);
  return site({.Ordinal = lastEndedAt(Boundary)});
}

void PassTracker::report(const v1::Failure &Failed) const {
  v1::RunResult Part;
  *Part.add_failures() = Failed;
  report(Part);
}

void PassTracker::reportOutput(StringRef Output) const {
  v1::RunResult Part;
  Part.set_has_output(true);
  do {
    Part.set_output(Output.take_front(ChunkSize).str());
    report(Part);
    Output = Output.substr(ChunkSize);
  } while (!Output.empty());
}

void PassTracker::reportBrokenIR(const v1::Failure &Failed,
                                 function_ref<std::string()> Diff) {
  report(Failed);
  if (Diff) {
    v1::RunResult Part;
    Part.set_diff(Diff());
    report(Part);
  }
  IsBroken = true;
  // Continue if the output is wanted: the other functions can still be
  // compared, and opt or llc might not notice the broken IR.
  if (!Spec.record().output_hashes() && !Spec.record().output())
    finish();
  shortenHangLimit();
}

} // namespace passblame
