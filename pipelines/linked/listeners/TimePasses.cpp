// Sums the CPU time of each pass, with that of the analyses which it asks for.

#include "pipelines/blame/StepRecorder.h"
#include "pipelines/linked/listeners/InstructionCount.h"
#include "pipelines/linked/listeners/Listeners.h"
#include "pipelines/linked/listeners/MeasuringListener.h"

#include "llvm/ADT/StringMap.h"

#include <ctime>

using namespace llvm;

namespace passblame {

static double cpuSeconds() {
  timespec Now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &Now);
  return static_cast<double>(Now.tv_sec) +
         static_cast<double>(Now.tv_nsec) / 1e9;
}

namespace {

class TimePasses final : public MeasuringListener {
public:
  using MeasuringListener::MeasuringListener;

  void before(const Execution &Next) override {
    // To count for each loop of a function would take quadratic time.
    if (!Next.OnLoop) {
      Instructions = 0;
      Tracker.forEachInReach([&](Function &F) {
        Instructions += countInstructions(Tracker, F);
        RunningOn = Next.Reach == v1::REACH_MODULE ? "" : nameOf(F);
      });
    }
    Start = cpuSeconds();
  }

  void after(const Execution &Last) override {
    double Seconds = cpuSeconds() - Start;
    Total &Sum = Totals[Last.Name.Label];
    if (!Sum.Time) {
      Sum.Time = Taken.add_times();
      *Sum.Time->mutable_pass() = passAt(Tracker.site(Last));
    }
    Sum.Time->set_seconds(Sum.Time->seconds() + Seconds);
    Sum.Time->set_instructions(Sum.Time->instructions() + Instructions);
    if (Seconds > Sum.Longest) {
      Sum.Longest = Seconds;
      *Sum.Time->mutable_slowest() = Tracker.site(Last);
      Sum.Time->mutable_slowest()->set_function(RunningOn);
    }
  }

private:
  struct Total {
    v1::Measurement::PassTime *Time = nullptr;
    double Longest = 0;
  };

  StringMap<Total> Totals;
  std::string RunningOn;
  uint64_t Instructions = 0;
  double Start = 0;
};

} // namespace

std::unique_ptr<Listener> timePasses(PassTracker &Tracker) {
  return std::make_unique<TimePasses>(Tracker);
}

} // namespace passblame
