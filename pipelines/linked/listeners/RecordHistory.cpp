// Notes each execution on chosen functions, and whether it changes them.

#include "pipelines/linked/Text.h"
#include "pipelines/linked/listeners/Listeners.h"
#include "pipelines/linked/listeners/TrackedCode.h"

using namespace llvm;

namespace passblame {
namespace {

class RecordHistory final : public Listener {
public:
  explicit RecordHistory(PassTracker &Tracker) : Tracker(Tracker) {
    for (const std::string &Name : Tracker.spec().record().histories())
      Histories.try_emplace(Name);
  }

  void before(const Execution &Next) override {
    InReach.clear();
    auto Note = [&](const std::string &Name) {
      if (!Histories.contains(Name))
        return;
      InReach.push_back(Name);
      hasChanged(Name);
    };
    Tracker.forEachInReach([&](Function &F) { Note(nameOf(F)); });
    if (Next.Reach == v1::REACH_MODULE)
      Note("");
  }

  void after(const Execution &Last) override {
    for (const std::string &Name : InReach) {
      v1::History::Step &Step = *Histories[Name].add_steps();
      Step.set_pass(
          toUtf8(Last.Name.Pass.empty() ? Last.Name.Label : Last.Name.Pass));
      Step.set_execution(Last.Ordinal);
      Step.set_changed(hasChanged(Name));
    }
  }

  void finish(v1::RunResult &Result) override {
    Result.mutable_histories()->insert(Histories.begin(), Histories.end());
  }

private:
  /// Returns whether the code has changed since the previous call. A stamp also
  /// changes with things around the code, so the fingerprint decides.
  bool hasChanged(const std::string &Name) {
    TrackedCode Now(Tracker, Name);
    auto &[Stamp, Fingerprint] = Seen[Name];
    return updateHash(Stamp, Now.stamp()) &&
           updateHash(Fingerprint, Now.fingerprint());
  }

  PassTracker &Tracker;
  std::vector<std::string> InReach;
  std::map<std::string, std::pair<uint64_t, uint64_t>> Seen;
  std::map<std::string, v1::History> Histories;
};

} // namespace

std::unique_ptr<Listener> recordHistory(PassTracker &Tracker) {
  return std::make_unique<RecordHistory>(Tracker);
}

} // namespace passblame
