#include "pipelines/Text.h"
#include "pipelines/checks/Checks.h"
#include "pipelines/checks/Subject.h"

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
    Stamps.clear();
    auto Note = [&](const std::string &Name) {
      if (Histories.contains(Name))
        Stamps.emplace_back(Name, Subject(Events, Name).stamp());
    };
    Events.forEachInReach([&](Function &F) { Note(nameOf(F)); });
    if (Next.Reach == v1::REACH_MODULE)
      Note("");
  }

  void after(const Execution &Last) override {
    for (const auto &[Name, Stamp] : Stamps) {
      v1::History::Step &Step = *Histories[Name].add_steps();
      Step.set_pass(
          toUtf8(Last.Name.Pass.empty() ? Last.Name.Label : Last.Name.Pass));
      Step.set_execution(Last.Ordinal);
      Step.set_changed(Subject(Events, Name).stamp() != Stamp);
    }
  }

  void finish(v1::RunResult &Result) override {
    Result.mutable_histories()->insert(Histories.begin(), Histories.end());
  }

private:
  Timeline &Events;
  std::vector<std::pair<std::string, uint64_t>> Stamps;
  std::map<std::string, v1::History> Histories;
};

} // namespace

std::unique_ptr<Listener> chronicle(Timeline &Events) {
  return std::make_unique<Chronicle>(Events);
}

} // namespace passblame
