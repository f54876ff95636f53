// A machine function that fails is not verified again. The run continues,
// because the other functions do not depend on it.

#include "pipelines/blame/Diff.h"
#include "pipelines/blame/Runner.h"
#include "pipelines/linked/Compat.h"
#include "pipelines/linked/Text.h"
#include "pipelines/linked/compare/Listing.h"
#include "pipelines/linked/compare/Stamp.h"
#include "pipelines/linked/drivers/CrashRecord.h"
#include "pipelines/linked/drivers/Stderr.h"
#include "pipelines/linked/listeners/Listeners.h"

using namespace llvm;

namespace passblame {

/// Returns the machine verifier's first error, if there is one.
static std::optional<std::string> firstError(const MachineFunction &MF,
                                             Pass *Analyses) {
  // LLVM marks the functions that it knows to fail.
  if (MF.getProperties().hasProperty(
          MachineFunctionProperties::Property::FailsVerification) ||
      compat::isValid(MF, Analyses))
    return std::nullopt;
  std::string Printed = captureStderr([&] { compat::isValid(MF, Analyses); });
  auto [Title, Rest] =
      StringRef(Printed).split("*** Bad machine code: ").second.split(" ***\n");
  // The next line names the function.
  StringRef Details = Rest.split("\n\n").first.split('\n').second;
  return withoutAddresses(excerpt((Title + "\n" + Details).str(), 8));
}

static StringRef title(StringRef Message) { return Message.split('\n').first; }

namespace {

class VerifyMachineCode final : public Listener {
public:
  explicit VerifyMachineCode(PassTracker &Tracker) : Tracker(Tracker) {
    for (const v1::Failure &Failed : Tracker.spec().focus())
      EarlierFailures.push_back({&Failed});
  }

  /// Adding or stripping debug info can break machine IR. That is no pass's
  /// fault.
  void beginStage() override {
    for (const Function &F : Tracker.module())
      if (const MachineFunction *MF = Tracker.machineFunction(F))
        if (std::optional<std::string> Message = firstError(*MF, nullptr))
          fail(*MF, {}, *Message);
  }

  void before(const Execution &) override {
    for (EarlierFailure &Each : EarlierFailures)
      if (!Each.Before && Tracker.boundary() > Each.Failed->window().first())
        if (MachineFunction *MF = find(Each)) {
          Each.Before = list(*MF, Debug::Shown);
          Each.Stamp = stamp(*MF);
        }
  }

  void after(const Execution &Last) override {
    if (!Last.OnMachineCode)
      return;
    Tracker.forEachInReach([&](Function &F) { Functions[&F].Last = Last; });
    for (EarlierFailure &Each : EarlierFailures)
      verifyBeforeCheckpoint(Each, Last);
  }

  void machineCheckpoint(MachineFunction &MF, Pass &Analyses) override {
    State &Known = Functions[&MF.getFunction()];
    if (Known.HasFailed || Tracker.isBroken())
      return;
    PhaseScope Verifying(Phase::VerifyingMachineIR);
    if (Tracker.spec().verify().exhaustive() ||
        needsVerifying(Known, MF, Analyses))
      if (std::optional<std::string> Message = firstError(MF, &Analyses))
        return fail(MF, Known.Last, *Message);
    Known.ValidAt = Tracker.boundary();
  }

private:
  struct State {
    uint64_t Stamp = 0;
    LivenessStamps Liveness{};
    unsigned ValidAt = 0;
    Execution Last;
    bool HasFailed = false;
  };
  /// A failure of an earlier run.
  struct EarlierFailure {
    const v1::Failure *Failed;
    std::optional<v1::Listing> Before;
    uint64_t Stamp = 0;
  };

  /// An analysis that is no longer available needs no new verification.
  static bool needsVerifying(State &Known, const MachineFunction &MF,
                             Pass &Analyses) {
    bool Changed = updateHash(Known.Stamp, stamp(MF));
    LivenessStamps Now = stampLiveness(MF, Analyses);
    for (auto [Old, New] : zip(Known.Liveness, Now))
      Changed |= updateHash(Old, New) && New != 0;
    return Changed;
  }

  /// Returns the function that failed, if the run is inside the failure's
  /// window.
  MachineFunction *find(const EarlierFailure &Each) {
    const v1::Window &Window = Each.Failed->window();
    if (Tracker.boundary() <= Window.first() ||
        Tracker.boundary() >= Window.last())
      return nullptr;
    Function *F =
        findFunction(Tracker.module(), Each.Failed->finding().function());
    return F && !Functions[F].HasFailed ? Tracker.machineFunction(*F) : nullptr;
  }

  /// Several passes can run between two checkpoints. Code need not be valid
  /// there, so only the error that the earlier run saw at the checkpoint
  /// counts.
  void verifyBeforeCheckpoint(EarlierFailure &Each, const Execution &Last) {
    MachineFunction *MF = find(Each);
    if (!MF || !updateHash(Each.Stamp, stamp(*MF)))
      return;
    PhaseScope Verifying(Phase::VerifyingMachineIR);
    std::optional<std::string> Message = firstError(*MF, nullptr);
    if (Message && title(*Message) == title(Each.Failed->finding().message()))
      fail(*MF, Last, *Message);
    else
      Each.Before = list(*MF, Debug::Shown);
  }

  void fail(const MachineFunction &MF, const Execution &Culprit,
            const std::string &Message) {
    State &Known = Functions[&MF.getFunction()];
    Known.HasFailed = true;
    v1::Failure Failed;
    v1::Finding &Finding = *Failed.mutable_finding() = Tracker.site(Culprit);
    Finding.set_kind(v1::FINDING_KIND_MACHINE_VERIFIER);
    Finding.set_function(nameOf(MF.getFunction()));
    Finding.set_message(Message);
    Failed.mutable_window()->set_first(Known.ValidAt);
    Failed.mutable_window()->set_last(boundaryAfter(Culprit.Ordinal));
    for (const EarlierFailure &Each : EarlierFailures)
      if (Each.Failed->finding().function() == Finding.function())
        Finding.set_diff(
            diff(Each.Before.value_or(v1::Listing()), list(MF, Debug::Shown)));
    Tracker.report(Failed);
  }

  PassTracker &Tracker;
  DenseMap<const Function *, State> Functions;
  std::vector<EarlierFailure> EarlierFailures;
};

} // namespace

std::unique_ptr<Listener> verifyMachineCode(PassTracker &Tracker) {
  return std::make_unique<VerifyMachineCode>(Tracker);
}

} // namespace passblame
