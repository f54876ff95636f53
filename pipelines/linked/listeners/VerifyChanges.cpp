// The fast path, which verifies only what has changed.

#include "pipelines/linked/drivers/CrashRecord.h"
#include "pipelines/linked/listeners/IRVerifier.h"
#include "pipelines/linked/listeners/Listeners.h"
#include "pipelines/linked/verify/ChangeVerifier.h"

#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace passblame {
namespace {

// Listener has no state, and its default methods are empty.
// NOLINTNEXTLINE(misc-multiple-inheritance)
class VerifyChanges final : public Listener, ChangeVerifier {
public:
  explicit VerifyChanges(PassTracker &Tracker) : Tracker(Tracker) {}

  void beginStage() override { start(Tracker.module()); }

  void before(const Execution &Next) override {
    PhaseScope Verifying(Phase::VerifyingIR);
    if (!shouldSkip(Next))
      beforePass(Next.Reach);
  }

  void after(const Execution &Last) override {
    PhaseScope Verifying(Phase::VerifyingIR);
    if (shouldSkip(Last))
      afterUnwatchedPass();
    else
      afterPass(Last.Reach);
  }

  /// Verify everything once. Stamps miss changes deep inside metadata, and
  /// changes to a function that no later pass visits.
  void endStage(const Assembly *) override {
    PhaseScope Verifying(Phase::VerifyingIR);
    verifyAndReport();
  }

private:
  bool shouldSkip(const Execution &Now) const {
    return Tracker.isBroken() ||
           (Now.OnMachineCode && Now.Reach == v1::REACH_MODULE);
  }

  void forEachInReach(Visitor Visit) const override {
    Tracker.forEachInReach(Visit);
  }

  bool mustBeValid(const Function *F) const override {
    return !Tracker.isBroken() && !(F && Tracker.isLowered(*F));
  }

  void suspect(const Function *F) override {
    if (!F || verifyFunction(*F))
      verifyAndReport();
  }

  void verifyAndReport() {
    if (Tracker.isBroken())
      return;
    if (std::optional<v1::Finding> Found = findVerifierFailure(Tracker)) {
      v1::Failure Failed;
      *Failed.mutable_finding() = Tracker.lastPassSite();
      Failed.mutable_finding()->MergeFrom(*Found);
      Failed.mutable_window()->set_last(Tracker.boundary());
      Tracker.reportBrokenIR(Failed);
    }
  }

  PassTracker &Tracker;
};

} // namespace

std::unique_ptr<Listener> verifyChanges(PassTracker &Tracker) {
  return std::make_unique<VerifyChanges>(Tracker);
}

} // namespace passblame
