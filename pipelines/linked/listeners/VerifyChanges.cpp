// The fast path: verifies only the IR whose stamp has changed. It only detects
// a failure. A replay that verifies the whole module finds the pass to blame.

#include "pipelines/linked/compare/Stamp.h"
#include "pipelines/linked/drivers/CrashRecord.h"
#include "pipelines/linked/listeners/IRVerifier.h"
#include "pipelines/linked/listeners/Listeners.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;

namespace passblame {
namespace {

class VerifyChanges final : public Listener {
public:
  explicit VerifyChanges(PassTracker &Tracker) : Tracker(Tracker) {}

  void beginStage() override {
    Module &M = Tracker.module();
    Filter = std::make_unique<CachingVerifier>(M);
    Stamps.clear();
    for (Function &F : M)
      Stamps[&F] = stamp(F);
    GlobalsStamp = stampGlobals(M);
    AllIsChecked = true;
  }

  /// An earlier pass may have broken IR outside its own unit. Check it before
  /// this pass repairs or deletes it.
  void before(const Execution &Next) override {
    if (shouldSkip(Next))
      return;
    PhaseScope Verifying(Phase::VerifyingIR);
    Tracker.forEachInReach([&](Function &F) {
      if (&F != JustChecked && !AllIsChecked)
        check(F);
    });
    if (Next.Reach == v1::REACH_MODULE && !AllIsChecked)
      checkGlobals();
    if (Next.Reach == v1::REACH_CALL_GRAPH)
      Tracker.forEachInReach([&](Function &F) { checkCallees(F); });
  }

  void after(const Execution &Last) override {
    JustChecked = nullptr;
    AllIsChecked = false;
    if (shouldSkip(Last))
      return;
    PhaseScope Verifying(Phase::VerifyingIR);
    Tracker.forEachInReach([&](Function &F) {
      check(F);
      JustChecked = &F;
    });
    if (Last.Reach == v1::REACH_MODULE) {
      checkGlobals();
      AllIsChecked = true;
    }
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

  void check(Function &F) {
    if (Tracker.isBroken() || Tracker.isLowered(F))
      return;
    if (updateHash(Stamps[&F], stamp(F)) && !Filter->accepts(F) &&
        verifyFunction(F))
      verifyAndReport();
  }

  /// The inliner reads callees, and deletes them.
  void checkCallees(Function &Caller) {
    if (std::exchange(LastCaller, &Caller) == &Caller)
      return;
    SmallPtrSet<Function *, 16> Seen;
    for (Instruction &I : instructions(Caller))
      if (auto *Call = dyn_cast<CallBase>(&I))
        if (Function *Callee = Call->getCalledFunction();
            Callee && Callee->isDiscardableIfUnused() &&
            Seen.insert(Callee).second)
          check(*Callee);
  }

  void checkGlobals() {
    if (Tracker.isBroken())
      return;
    if (updateHash(GlobalsStamp, stampGlobals(Tracker.module())) &&
        (!Filter->acceptsGlobals() || sharesSubprogram()))
      verifyAndReport();
  }

  /// The verifier finds a shared DISubprogram only when it walks all functions.
  bool sharesSubprogram() const {
    SmallPtrSet<const MDNode *, 32> Seen;
    return any_of(Tracker.module(), [&](const Function &F) {
      const MDNode *Subprogram = F.getMetadata(LLVMContext::MD_dbg);
      return Subprogram && !F.isDeclaration() &&
             !Seen.insert(Subprogram).second;
    });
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
  std::unique_ptr<CachingVerifier> Filter;
  DenseMap<const Function *, uint64_t> Stamps;
  uint64_t GlobalsStamp = 0;
  /// What was stamped after the previous pass needs no stamp before the next.
  const Function *JustChecked = nullptr;
  bool AllIsChecked = false;
  const Function *LastCaller = nullptr;
};

} // namespace

std::unique_ptr<Listener> verifyChanges(PassTracker &Tracker) {
  return std::make_unique<VerifyChanges>(Tracker);
}

} // namespace passblame
