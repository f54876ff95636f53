#include "pipelines/linked/drivers/PassTracker.h"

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

/// Sees exactly the questions that -opt-bisect-limit numbers.
class CountingGate final : public OptPassGate {
public:
  explicit CountingGate(Timeline &Events) : Events(Events) {}

  bool isEnabled() const override { return true; }
  bool shouldRunPass(StringRef Pass,
                     StringRef Unit) PASSBLAME_GATE_CONST override {
    if (is_contained(Events.spec().skip(), Events.countGate()))
      return false;
    OptPassGate &Users = getGlobalPassGate();
    return !Users.isEnabled() || Users.shouldRunPass(Pass, Unit);
  }

private:
  Timeline &Events;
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

Timeline::Timeline(const v1::RunSpec &Spec, v1::Tool LastStage,
                   const Socket &Job)
    : Spec(Spec), LastStage(LastStage), Job(Job),
      Gate(std::make_unique<CountingGate>(*this)) {}

Timeline::~Timeline() = default;

void Timeline::beginStage(v1::Tool NewStage, Module &NewModule,
                          MachineModuleInfoWrapperPass *NewMachine) {
  Stage = blackbox().At.Stage = NewStage;
  M = &NewModule;
  Machine = NewMachine;
  GateOffset = blackbox().At.BisectOffset = GateCount;
  Occurrences.clear();
  if (Spec.detailed())
    M->getContext().setOptPassGate(*Gate);
  InPhase Ours(Phase::Deciding);
  for (auto &Each : Listeners)
    Each->beginStage();
}

unsigned Timeline::countGate() {
  ++GateCount;
  // The legacy pass manager leaves the asking to the pass itself.
  if (Stage == v1::TOOL_OPT)
    PendingGate = GateCount;
  else if (IsOpen && !Current.BisectLimit)
    Current.BisectLimit = blackbox().At.BisectLimit = GateCount;
  return GateCount;
}

void Timeline::show(const Execution &Now, Function *On) {
  Blackbox::Site &At = blackbox().At;
  At.Pass.set(Now.Name.Pass);
  At.Label.set(Now.Name.Label);
  At.Instance = Now.Name.Instance;
  At.Execution = Now.Ordinal;
  At.Occurrence = Now.Occurrence;
  At.BisectLimit = Now.BisectLimit;
  if (!On || On != Shown) {
    At.Function.set(On ? nameOf(*On) : "");
    Shown = On;
  }
}

void Timeline::advance(unsigned To) {
  if (Spec.has_stop_at() && Moment >= Spec.stop_at())
    finish();
  Moment = blackbox().Moment = To;
}

void Timeline::enter(const Execution &Next, ArrayRef<Function *> Functions) {
  leave();
  InPhase Ours(Phase::Deciding);
  unsigned Ordinal = Current.Ordinal + 1;
  advance(2 * Ordinal - 1);
  Current = Next;
  Current.Ordinal = Ordinal;
  Current.BisectOffset = GateOffset;
  bool Resumes = Next.Ordinal != 0;
  if (unsigned Number = std::exchange(PendingGate, 0); !Resumes)
    Current.BisectLimit = Number;
  if (!equal(Unit, Functions))
    Unit.assign(Functions.begin(), Functions.end());
  Function *First = Functions.empty() ? nullptr : Functions.front();
  if (Spec.detailed() && !Resumes && !Next.Initializes)
    Current.Occurrence = ++Occurrences[hash_combine(
        Current.Name.Label, First ? First->getName() : "")];
  show(Current, First);

  if (Ordinal == Spec.strip_before())
    makeTwin(v1::TWIN_PLAIN, v1::DEBUG_INFO_ORIGINAL, *M, Machine);
  for (auto &Each : Listeners)
    Each->before(Current);
  if (Spec.has_stop_at() && Moment >= Spec.stop_at())
    finish();
  if (Current.OnMachineCode)
    Lowered.insert(Functions.begin(), Functions.end());
  IsOpen = true;
}

void Timeline::leave(ArrayRef<Function *> Added) {
  if (!std::exchange(IsOpen, false))
    return;
  InPhase Ours(Phase::Deciding);
  advance(2 * Current.Ordinal);
  for (Function *F : Added)
    if (!is_contained(Unit, F))
      Unit.emplace_back(F);
  for (auto &Each : Listeners)
    Each->after(Current);
}

void Timeline::resume(const Suspended &Outer) {
  SmallVector<Function *, 1> Left;
  for (Value *Member : Outer.Unit)
    if (Member)
      Left.push_back(cast<Function>(Member));
  enter(Outer.What, Left);
}

void Timeline::idle(const PassName &Name, Function *On) {
  leave();
  PendingGate = 0;
  show({.Name = Name, .Ordinal = Current.Ordinal}, On);
}

void Timeline::machineCheckpoint(MachineFunction &MF, Pass &Analyses) {
  leave();
  InPhase Ours(Phase::Deciding);
  for (auto &Each : Listeners)
    Each->machineCheckpoint(MF, Analyses);
}

void Timeline::wroteObject(StringRef Object) {
  leave();
  InPhase Ours(Phase::Deciding);
  for (auto &Each : Listeners)
    Each->wroteObject(Object);
}

void Timeline::endStage(const Assembly *Output) {
  leave();
  InPhase Ours(Phase::Deciding);
  // The end has an odd moment, as if another execution were to start.
  advance(2 * Current.Ordinal + 1);
  for (auto &Each : Listeners)
    Each->endStage(Output);
}

void Timeline::finish() {
  blackbox().Doing = Phase::Deciding;
  v1::RunResult Last;
  for (auto &Each : Listeners)
    Each->finish(Last);
  Last.set_last_opt_bisect_limit(GateCount);
  Last.set_finished(true);
  report(Last);
  _exit(0);
}

void Timeline::forEachInReach(function_ref<void(Function &)> Visit) const {
  if (Current.Reach == v1::REACH_MODULE)
    for (Function &F : *M)
      Visit(F);
  for (Value *Member : Unit)
    if (Member && cast<Function>(Member)->getParent())
      Visit(*cast<Function>(Member));
}

MachineFunction *Timeline::machineFunction(const Function &F) const {
  return Machine ? Machine->getMMI().getMachineFunction(F) : nullptr;
}

MachineFunction *Timeline::machineCode(const Function &F) const {
  MachineFunction *MF = machineFunction(F);
  return MF && !MF->empty() ? MF : nullptr;
}

bool Timeline::isEmitted(const Function &F) const {
  return !machineFunction(F) && isLowered(F);
}

bool Timeline::isLowered(const Function &F) const {
  return Machine && (Lowered.contains(&F) || machineFunction(F));
}

v1::Finding Timeline::culprit() const {
  if (Moment % 2 == 0)
    return site(Current);
  return site({.Ordinal = Moment / 2});
}

void Timeline::report(const v1::Failure &Failed) const {
  v1::RunResult Part;
  *Part.add_failures() = Failed;
  report(Part);
}

void Timeline::reportOutput(StringRef Output) const {
  v1::RunResult Part;
  Part.set_has_output(true);
  do {
    Part.set_output(Output.take_front(ChunkSize).str());
    report(Part);
    Output = Output.substr(ChunkSize);
  } while (!Output.empty());
}

void Timeline::reportBrokenIR(const v1::Failure &Failed,
                              function_ref<std::string()> Diff) {
  report(Failed);
  if (Diff) {
    v1::RunResult Part;
    Part.set_diff(Diff());
    report(Part);
  }
  IsBroken = true;
  // Other functions can still be compared, and stock tools might not notice.
  if (!Spec.summarize() && !Spec.keep_output())
    finish();
  loseInterest();
}

} // namespace passblame
