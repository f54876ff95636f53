#include "pipelines/stock/measuring/Measure.h"

#include "pipelines/blame/StepRecorder.h"
#include "pipelines/stock/text/Code.h"
#include "support/text/Reasons.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <re2/re2.h>

namespace passblame {

std::string stableName(const Job &Work, std::string Symbol) {
  static const RE2 RustHash(R"(17h[0-9a-f]{16}E(\.llvm\.\d+)?$)");
  if (Work.Kind == &compiler::Rustc)
    RE2::Replace(&Symbol, RustHash, "E");
  return Symbol;
}

/// The trace has the size of a function as a pass starts on it. So a change
/// goes to the function's step before that.
static void addSteps(const Job &Work, const Log &Seen, v1::Measurement &Into) {
  StepRecorder Steps(Into);
  std::map<std::string, v1::Measurement::Step *> LastOn;
  auto Add = [&](const Execution &Each, unsigned Number) {
    std::string Function = stableName(Work, *Each.Function);
    if (Each.SizeBefore)
      Steps.setSize(LastOn[Function], Function, Each.SizeBefore);
    // The trace does not show what a pass on the module changes. Of those that
    // cannot be skipped, sanitizers are known to change every function.
    bool IsSanitizer =
        Seen.Skipped.empty() && contains(*Each.Label, "Sanitizer");
    if ((!Each.BisectLimit && !IsSanitizer) || Each.Stage != v1::TOOL_OPT ||
        isScaffolding(*Each.Label))
      return;
    v1::Finding Site;
    Site.set_pass(Seen.Names.find(Each.Stage, *Each.Label).pass());
    Site.set_pass_label(*Each.Label);
    Site.set_stage(Each.Stage);
    Site.set_execution(Number);
    Site.set_opt_bisect_limit(Each.BisectLimit);
    LastOn[Function] = &Steps.add(Site, Each.IsOnLoop);
    if (!Function.empty())
      LastOn[Function]->add_functions(Steps.indexOf(Function));
    else if (IsSanitizer)
      for (auto &[Other, Last] : LastOn)
        Last = LastOn.at(Function);
  };
  for (const Execution &Each : Seen.Skipped)
    Add(Each, 0);
  for (unsigned Number = 1; Number <= Seen.count(); ++Number)
    Add(Seen.at(Number), Number);
}

static std::string listing(const Compilation &Run,
                           const std::string &Function) {
  std::string Text;
  for (const auto &[Name, Part] : readIR(Run.readAsText(Run.outputs()[0])))
    if (!Name.empty() && (Function.empty() || Name == Function))
      Text += escapeIfBinary(Part.Text);
  return Text;
}

/// Returns the number of the first adaptor that \p Run has skipped although it
/// was not told to keep it. Zero if there is none.
static unsigned skippedAdaptor(const Compilation &Run,
                               const v1::Measuring &Wanted) {
  for (const Execution &Each : Run.Seen.Skipped)
    if (isScaffolding(*Each.Label) &&
        !std::ranges::count(Wanted.keep(), Each.BisectLimit))
      return Each.BisectLimit;
  return 0;
}

v1::RunResult measure(const Replayer &Replay, const v1::RunSpec &Spec) {
  const Job &Work = Replay.Work;
  v1::Measuring Wanted = Spec.inquiry().measure();
  v1::Measurement Taken;
  TimeTable Times;
  Watch How{.Traces = Watch::Trace::Optimizer, .Measures = &Wanted};
  if (Wanted.metric() == v1::METRIC_COMPILE_TIME)
    How.OnOtherLine = [&](std::string_view Line) { Times.read(Line); };
  std::unique_ptr<Compilation> Run = Replay.compile(How);
  // The passes in an adaptor renumber all that follow, so each takes a run.
  while (unsigned Adaptor = skippedAdaptor(*Run, Wanted)) {
    Wanted.add_keep(Adaptor);
    Taken.add_adaptors(Adaptor);
    Run = Replay.compile(How);
  }
  if (!Run->succeeded() && !Run->isTraced()) {
    How.Traces = Watch::Trace::Everything;
    Run = Replay.compile(How);
  }
  if (!Run->succeeded())
    return Run->explain();

  if (Wanted.steps())
    addSteps(Work, Run->Seen, Taken);
  if (Wanted.lists())
    Taken.set_listing(listing(*Run, Wanted.function()));
  if (Wanted.metric() == v1::METRIC_SIZE)
    if (std::optional<v1::Reason> Why = addSizes(Work, *Run, Taken))
      return endedBy(*Why);
  if (Wanted.metric() == v1::METRIC_VECTORIZATION)
    addRemarks(Work, *Run, Taken);
  Times.addTimes(Run->Seen, Taken);
  v1::RunResult Result = resultOf(*Run, Spec.record());
  *Result.mutable_measurement() = std::move(Taken);
  return Result;
}

} // namespace passblame
