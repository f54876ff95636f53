#include "pipelines/linked/listeners/Checks.h"
#include "pipelines/linked/listeners/TrackedCode.h"

namespace passblame {
namespace {

class TakeSnapshots final : public Listener {
public:
  explicit TakeSnapshots(Timeline &Events) : Events(Events) {}

  void beginStage() override {
    if (Events.moment() == 0)
      after({});
  }

  void after(const Execution &Last) override {
    for (const v1::Point &Wanted : Events.spec().snapshots()) {
      if (Wanted.execution() != Last.Ordinal)
        continue;
      Subject Now(Events, Wanted.function());
      v1::RunResult Part;
      v1::Snapshot &Taken = *Part.add_snapshots();
      *Taken.mutable_point() = Wanted;
      *Taken.mutable_site() = Events.site(Last);
      *Taken.mutable_listing() = Now.list(Debug::Hidden);
      Taken.set_fingerprint(Now.fingerprint());
      Events.report(Part);
    }
  }

private:
  Timeline &Events;
};

} // namespace

std::unique_ptr<Listener> takeSnapshots(Timeline &Events) {
  return std::make_unique<TakeSnapshots>(Events);
}

} // namespace passblame
