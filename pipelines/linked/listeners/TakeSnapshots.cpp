// Prints chosen functions after chosen passes.

#include "pipelines/linked/listeners/Listeners.h"
#include "pipelines/linked/listeners/TrackedCode.h"

namespace passblame {
namespace {

class TakeSnapshots final : public Listener {
public:
  explicit TakeSnapshots(PassTracker &Tracker) : Tracker(Tracker) {}

  void beginStage() override {
    if (Tracker.boundary() == 0)
      after({});
  }

  void after(const Execution &Last) override {
    for (const v1::Point &Wanted : Tracker.spec().record().snapshots()) {
      if (Wanted.execution() != Last.Ordinal)
        continue;
      TrackedCode Now(Tracker, Wanted.function());
      v1::RunResult Part;
      v1::Snapshot &Taken = *Part.add_snapshots();
      *Taken.mutable_point() = Wanted;
      *Taken.mutable_site() = Tracker.site(Last);
      *Taken.mutable_listing() = Now.list(Debug::Hidden);
      Taken.set_fingerprint(Now.fingerprint());
      Tracker.report(Part);
    }
  }

private:
  PassTracker &Tracker;
};

} // namespace

std::unique_ptr<Listener> takeSnapshots(PassTracker &Tracker) {
  return std::make_unique<TakeSnapshots>(Tracker);
}

} // namespace passblame
