#include "pipelines/linked/Text.h"
#include "pipelines/linked/listeners/Checks.h"
#include "pipelines/linked/listeners/TrackedCode.h"

using namespace llvm;

namespace passblame {
namespace {

class Chronicle final : public Listener {
public:
  explicit Chronicle(Timeline &Events) : Events(Events) {
    for (const std::string &Name : Events.spec().chronicle())
      Histories.try_emplace(Name);
  }

  void before(const Execution &Next) override {
    InReach.clear();
    auto Note = [&](const std::string &Name) {
      if (!Histories.contains(Name))
        return;
      InReach.push_back(Name);
      look(Name);
    };
    Events.forEachInReach([&](Function &F) { Note(nameOf(F)); });
    if (Next.Reach == v1::REACH_MODULE)
      Note("");
  }

  void after(const Execution &Last) override {
    for (const std::string &Name : InReach) {
      v1::History::Step &Step = *Histories[Name].add_steps();
      Step.set_pass(
          toUtf8(Last.Name.Pass.empty() ? Last.Name.Label : Last.Name.Pass));
      Step.set_execution(Last.Ordinal);
      Step.set_changed(look(Name));
    }
  }

  void finish(v1::RunResult &Result) override {
    Result.mutable_histories()->insert(Histories.begin(), Histories.end());
  }

private:
  /// Whether it has changed since the last look. A stamp also moves with what
  /// only surrounds the code, so a fingerprint has the last word.
  bool look(const std::string &Name) {
    Subject Now(Events, Name);
    auto &[Stamp, Fingerprint] = Seen[Name];
    if (uint64_t New = Now.stamp(); std::exchange(Stamp, New) == New)
      return false;
    uint64_t New = Now.fingerprint();
    return std::exchange(Fingerprint, New) != New;
  }

  Timeline &Events;
  std::vector<std::string> InReach;
  std::map<std::string, std::pair<uint64_t, uint64_t>> Seen;
  std::map<std::string, v1::History> Histories;
};

} // namespace

std::unique_ptr<Listener> chronicle(Timeline &Events) {
  return std::make_unique<Chronicle>(Events);
}

} // namespace passblame
