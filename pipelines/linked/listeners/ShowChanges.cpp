// Gives the diff of each execution and function in RunSpec.focus.

#include "pipelines/blame/Diff.h"
#include "pipelines/linked/listeners/Listeners.h"
#include "pipelines/linked/listeners/TrackedCode.h"

using namespace llvm;

namespace passblame {

namespace {

class ShowChanges final : public Listener {
public:
  explicit ShowChanges(PassTracker &Tracker) : Tracker(Tracker) {}

  void before(const Execution &Next) override {
    Before.clear();
    for (const v1::Failure &Each : Tracker.spec().focus())
      if (Each.finding().execution() == Next.Ordinal)
        Before.emplace_back(Each.finding().function(),
                            list(Each.finding().function()));
  }

  void after(const Execution &Last) override {
    for (const auto &[Function, Old] : Before) {
      v1::RunResult Part;
      v1::Finding &Change = *Part.add_changes() = Tracker.site(Last);
      Change.set_function(Function);
      Change.set_diff(diff(Old, list(Function)));
      Tracker.report(Part);
    }
  }

private:
  v1::Listing list(const std::string &Function) const {
    return TrackedCode(Tracker, Function).list(Debug::Hidden);
  }

  PassTracker &Tracker;
  std::vector<std::pair<std::string, v1::Listing>> Before;
};

} // namespace

std::unique_ptr<Listener> showChanges(PassTracker &Tracker) {
  return std::make_unique<ShowChanges>(Tracker);
}

} // namespace passblame
