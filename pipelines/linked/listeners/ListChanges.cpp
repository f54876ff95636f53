#include "pipelines/blame/Diff.h"
#include "pipelines/linked/listeners/Checks.h"
#include "pipelines/linked/listeners/TrackedCode.h"

#include "llvm/IR/OptBisect.h"

using namespace llvm;

namespace passblame {
namespace {

class ListChanges final : public Listener {
public:
  explicit ListChanges(Timeline &Events)
      : Events(Events), Asked(Events.spec().inquiry()) {}

  void before(const Execution &Next) override {
    Stamps.clear();
    if (!Asked.list_changes() &&
        Next.Ordinal != Asked.explain_change().execution())
      return;
    auto Note = [&](const std::string &Name) {
      Stamps.emplace_back(Name, Subject(Events, Name).stamp());
    };
    Events.forEachInReach([&](Function &F) {
      if (!F.isDeclaration())
        Note(nameOf(F));
    });
    if (Next.Reach == v1::REACH_MODULE)
      Note("");
    if (!Asked.list_changes())
      Before = explained();
  }

  void after(const Execution &Last) override {
    std::vector<std::string> Changed;
    for (const auto &[Name, Stamp] : Stamps)
      if (Subject(Events, Name).stamp() != Stamp)
        Changed.push_back(Name);
    if (Last.BisectLimit > Highest.opt_bisect_limit() && !Stamps.empty()) {
      Highest = Events.site(Last);
      Highest.set_function(Stamps[0].first);
    }
    if (Changed.empty() && !Before)
      return;

    v1::Finding &Change = *Found.add_changes() = Events.site(Last);
    Change.set_function(Before ? Asked.explain_change().function()
                               : Changed[0]);
    if (!Before)
      return;
    Change.set_diff(diff(*Before, explained()));
    for (const std::string &Name : Changed)
      if (!Name.empty() && Name != Change.function())
        Change.add_affected_functions(Name);
    Events.finish();
  }

  /// A run that -opt-bisect-limit cuts short also lists the execution at the
  /// limit, which may matter in a way that stamps do not show.
  void finish(v1::RunResult &Result) override {
    Result.MergeFrom(Found);
    if (getGlobalPassGate().isEnabled() && Highest.execution())
      *Result.add_changes() = Highest;
  }

private:
  v1::Listing explained() const {
    return Subject(Events, Asked.explain_change().function())
        .list(Debug::Hidden);
  }

  Timeline &Events;
  const v1::Inquiry &Asked;
  std::vector<std::pair<std::string, uint64_t>> Stamps;
  std::optional<v1::Listing> Before;
  v1::RunResult Found;
  v1::Finding Highest;
};

} // namespace

std::unique_ptr<Listener> listChanges(Timeline &Events) {
  return std::make_unique<ListChanges>(Events);
}

} // namespace passblame
