// Notes the executions that change something.

#include "pipelines/blame/Diff.h"
#include "pipelines/linked/listeners/Listeners.h"
#include "pipelines/linked/listeners/TrackedCode.h"

#include "llvm/IR/OptBisect.h"

using namespace llvm;

namespace passblame {
namespace {

class ListChanges final : public Listener {
public:
  explicit ListChanges(PassTracker &Tracker)
      : Tracker(Tracker), Inquiry(Tracker.spec().inquiry()) {}

  void before(const Execution &Next) override {
    Stamps.clear();
    if (!Inquiry.list_changes() &&
        Next.Ordinal != Inquiry.explain_change().execution())
      return;
    auto Note = [&](const std::string &Name) {
      Stamps.emplace_back(Name, TrackedCode(Tracker, Name).stamp());
    };
    Tracker.forEachInReach([&](Function &F) {
      if (!F.isDeclaration())
        Note(nameOf(F));
    });
    if (Next.Reach == v1::REACH_MODULE)
      Note("");
    if (!Inquiry.list_changes())
      Before = listExplainedFunction();
  }

  void after(const Execution &Last) override {
    std::vector<std::string> Changed;
    for (const auto &[Name, Stamp] : Stamps)
      if (TrackedCode(Tracker, Name).stamp() != Stamp)
        Changed.push_back(Name);
    if (Last.BisectLimit > Highest.opt_bisect_limit() && !Stamps.empty()) {
      Highest = Tracker.site(Last);
      Highest.set_function(Stamps[0].first);
    }
    if (Changed.empty() && !Before)
      return;

    v1::Finding &Change = *Found.add_changes() = Tracker.site(Last);
    Change.set_function(Before ? Inquiry.explain_change().function()
                               : Changed[0]);
    if (!Before)
      return;
    Change.set_diff(diff(*Before, listExplainedFunction()));
    for (const std::string &Name : Changed)
      if (!Name.empty() && Name != Change.function())
        Change.add_affected_functions(Name);
    Tracker.finish();
  }

  /// A run that -opt-bisect-limit cuts short also lists the execution at the
  /// limit, which may matter in a way that stamps do not show.
  void finish(v1::RunResult &Result) override {
    Result.MergeFrom(Found);
    if (getGlobalPassGate().isEnabled() && Highest.execution())
      *Result.add_changes() = Highest;
  }

private:
  v1::Listing listExplainedFunction() const {
    return TrackedCode(Tracker, Inquiry.explain_change().function())
        .list(Debug::Hidden);
  }

  PassTracker &Tracker;
  const v1::Inquiry &Inquiry;
  std::vector<std::pair<std::string, uint64_t>> Stamps;
  std::optional<v1::Listing> Before;
  v1::RunResult Found;
  v1::Finding Highest;
};

} // namespace

std::unique_ptr<Listener> listChanges(PassTracker &Tracker) {
  return std::make_unique<ListChanges>(Tracker);
}

} // namespace passblame
