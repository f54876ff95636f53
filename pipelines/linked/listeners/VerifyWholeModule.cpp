// Verifies the whole module without stamps or caches. This is the reference for
// the fast path in VerifyChanges.cpp.

#include "pipelines/blame/Diff.h"
#include "pipelines/linked/drivers/CrashRecord.h"
#include "pipelines/linked/listeners/IRVerifier.h"
#include "pipelines/linked/listeners/Listeners.h"
#include "pipelines/linked/listeners/TrackedCode.h"

#include <sys/resource.h>

using namespace llvm;

namespace passblame {
namespace {

class VerifyWholeModule final : public Listener {
public:
  explicit VerifyWholeModule(PassTracker &Tracker)
      : Tracker(Tracker), Spec(Tracker.spec()) {}

  void beginStage() override { verifyIfDue(false); }
  void before(const Execution &) override { verifyIfDue(false); }
  void after(const Execution &Last) override {
    verifyIfDue(!Last.OnMachineCode);
  }
  void endStage(const Assembly *) override { verifyIfDue(true); }

private:
  /// A small module is verified at every boundary of the window. For a large
  /// one that takes too long, so each replay narrows the window for the next.
  bool isDue(unsigned Now) {
    const v1::Window &Window = Spec.verify().window();
    if (Now < Window.first() || Now > Window.last())
      return false;
    if (Now < NextDue && Now != Window.last())
      return false;
    constexpr unsigned MinVerifications = 16, InstructionBudget = 2'000'000;
    unsigned Verifications = std::max(
        MinVerifications,
        InstructionBudget / (Tracker.module().getInstructionCount() + 50));
    NextDue = Now + (Window.last() - Window.first()) / Verifications;
    return true;
  }

  void verifyIfDue(bool MayHaveChanged) {
    unsigned Now = Tracker.boundary();
    if (Tracker.isBroken())
      return;
    bool IsWanted = Spec.verify().has_window() ? isDue(Now) : MayHaveChanged;
    if (!IsWanted)
      return;
    PhaseScope Verifying(Phase::VerifyingIR);
    std::optional<v1::Finding> Found = findVerifierFailure(Tracker);
    if (!Found)
      return noteValid(Now);

    v1::Failure Failed;
    v1::Finding &Finding = *Failed.mutable_finding() = Tracker.lastPassSite();
    Finding.MergeFrom(*Found);
    Failed.mutable_window()->set_first(crashRecord().ValidAt);
    Failed.mutable_window()->set_last(Now);
    Tracker.reportBrokenIR(
        Failed, [&] { return Before ? diff(*Before, focusListing()) : ""; });
  }

  void noteValid(unsigned Now) {
    crashRecord().ValidAt = Now;
    if (!Spec.verify().has_window())
      return;
    if (!Spec.focus().empty() && Now + 1 == Spec.verify().window().last())
      Before = focusListing();
    if (Now == Spec.verify().window().last()) {
      rusage Usage = {};
      getrusage(RUSAGE_SELF, &Usage);
      v1::RunResult Part;
      Part.set_resident_mib(Usage.ru_maxrss / 1024);
      *Part.mutable_reached() = crashRecord().site();
      Tracker.report(Part);
    }
  }

  v1::Listing focusListing() const {
    return TrackedCode(Tracker, Spec.focus(0).finding().function())
        .list(Debug::Shown);
  }

  PassTracker &Tracker;
  const v1::RunSpec &Spec;
  unsigned NextDue = 0;
  std::optional<v1::Listing> Before;
};

} // namespace

std::unique_ptr<Listener> verifyWholeModule(PassTracker &Tracker) {
  return std::make_unique<VerifyWholeModule>(Tracker);
}

} // namespace passblame
