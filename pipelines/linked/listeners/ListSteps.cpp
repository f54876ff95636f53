// Lists the executions of a run, with what each does to the size of functions.

#include "pipelines/blame/StepRecorder.h"
#include "pipelines/linked/compare/Stamp.h"
#include "pipelines/linked/listeners/InstructionCount.h"
#include "pipelines/linked/listeners/Listeners.h"
#include "pipelines/linked/listeners/MeasuringListener.h"

#include "llvm/ADT/StringMap.h"

using namespace llvm;

namespace passblame {
namespace {

class ListSteps final : public MeasuringListener {
public:
  using MeasuringListener::MeasuringListener;

  void beginStage() override {
    if (Taken.steps().empty())
      for (const Function &F : Tracker.module())
        Steps.setSize(nullptr, nameOf(F), countInstructions(Tracker, F));
  }

  void skipped(const Execution &Next, ArrayRef<Function *> Functions) override {
    if (!Next.BisectLimit)
      return;
    v1::Measurement::Step &Step = Steps.add(Tracker.site(Next), Next.OnLoop);
    for (const Function *F : Functions)
      Step.add_functions(Steps.indexOf(nameOf(*F)));
  }

  void before(const Execution &Next) override {
    Unit.clear();
    if (Next.Reach != v1::REACH_MODULE)
      Tracker.forEachInReach([&](Function &F) { Unit.push_back(nameOf(F)); });
  }

  void after(const Execution &Last) override {
    // A pass that has run passes of its own has an execution after each.
    bool IsResumed = Last.BisectLimit && Last.BisectLimit <= LastNumber;
    if (IsResumed || listsSkipped(wanted()))
      return;
    LastNumber = std::max(LastNumber, Last.BisectLimit);
    v1::Measurement::Step &Step = Steps.add(Tracker.site(Last), Last.OnLoop);
    for (const std::string &Name : Unit)
      Step.add_functions(Steps.indexOf(Name));
    Tracker.forEachInReach([&](Function &F) {
      if (Tracker.isEmitted(F))
        return;
      const MachineFunction *MF = Tracker.machineCode(F);
      uint64_t Now = MF ? stamp(*MF) : stamp(F);
      std::string Name = nameOf(F);
      if (std::exchange(Stamps[Name], Now) != Now)
        Steps.setSize(&Step, Name, countInstructions(Tracker, F));
      else if (Last.Reach == v1::REACH_FUNCTION)
        Step.set_is_quiet(true);
    });
    if (Tracker.stage() == v1::TOOL_OPT && !Step.number() &&
        Step.sizes().empty())
      Taken.mutable_steps()->RemoveLast();
  }

private:
  StepRecorder Steps{Taken};
  std::vector<std::string> Unit;
  StringMap<uint64_t> Stamps;
  unsigned LastNumber = 0;
};

} // namespace

std::unique_ptr<Listener> listSteps(PassTracker &Tracker) {
  return std::make_unique<ListSteps>(Tracker);
}

} // namespace passblame
