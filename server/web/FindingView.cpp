// The views of one finding and of one job.

#include "server/web/DiffView.h"
#include "server/web/PlotView.h"
#include "server/web/Views.h"
#include "support/repro/StoredRequest.h"
#include "support/text/Phrases.h"
#include "support/text/Regressions.h"
#include "support/text/ShownStack.h"

#include <fmt/format.h>

namespace passblame::web {

static const char *describeTwins(bool WereApart, bool AreApart, bool IsGuilty) {
  if (WereApart == AreApart)
    return "";
  if (WereApart)
    return "same again";
  return IsGuilty ? "differs from here on" : "starts to differ";
}

static Value historyView(const v1::Finding &Finding) {
  constexpr uint32_t MaxTicks = 12;
  Value Steps;
  bool WereApart = false;
  const auto &All = Finding.history().steps();
  for (const v1::History::Step &Step : All) {
    bool IsGuilty = &Step == &*All.rbegin();
    Steps.append(object(
        {{"name", Step.pass()},
         {"execution", Step.execution()},
         {"quiet",
          Step.quiet_before()
              ? count(Step.quiet_before(), "pass changes", "passes change") +
                    " nothing"
              : ""},
         {"ticks", std::string(std::min(Step.quiet_before(), MaxTicks), '.')},
         {"changed", Step.changed()},
         {"guilty", IsGuilty},
         {"were-apart", WereApart},
         {"apart", Step.twins_apart()},
         {"turn", describeTwins(WereApart, Step.twins_apart(), IsGuilty)}}));
    WereApart = Step.twins_apart();
  }
  return Steps;
}

static Value diffView(const v1::Finding &Finding, bool IsOfOutput) {
  const std::string &Whole =
      IsOfOutput ? Finding.whole_output_diff() : Finding.whole_diff();
  auto View = [&](const char *Caption, const char *Left, const char *Right) {
    return object(
        {{"caption", IsOfOutput ? "In the final assembly" : Caption},
         {"left", Left},
         {"right", Right},
         {"rows",
          sideBySide(IsOfOutput ? Finding.output_diff() : Finding.diff())},
         {"whole", Whole},
         {"whole-name", IsOfOutput ? WholeOutputDiffName : WholeDiffName},
         {"whole-lines", std::ranges::count(Whole, '\n') + 1},
         {"is-cut", Whole.ends_with("\n...")}});
  };
  if (Finding.kind() == v1::FINDING_KIND_DEBUG_VARIANCE)
    return View("After the pass", "Without debug info", "With debug info");
  if (Finding.kind() == v1::FINDING_KIND_NONDETERMINISM)
    return View("After the pass", "In one run", "In another");
  if (isRegression(Finding))
    return View("After the pass, from the same input", "A", "B");
  return View("What the pass did", "Before", "After");
}

static Value diffs(const v1::Finding &Finding) {
  Value All;
  if (!Finding.diff().empty())
    All.append(diffView(Finding, /*IsOfOutput=*/false));
  if (!Finding.output_diff().empty())
    All.append(diffView(Finding, /*IsOfOutput=*/true));
  return All;
}

namespace {

/// A table of names and values, which leaves out the empty ones.
struct FactTable {
  void add(const std::string &Name, const std::string &Text) {
    if (!Text.empty())
      Rows.append(object({{"name", Name}, {"value", Text}}));
  }
  Value view(const char *Caption) const {
    return object({{"caption", Caption}, {"rows", Rows}});
  }

  Value Rows;
};

} // namespace

static Value counterexampleView(const v1::Counterexample &Shown) {
  FactTable Table;
  Table.add("Function", Shown.function());
  for (const v1::Counterexample::Input &Input : Shown.inputs())
    Table.add(Input.name(), Input.value());
  Table.add("Everything else that it reads", Shown.rest_is_zero() ? "0" : "");
  Table.add("What differs", Shown.subject());
  Table.add("Before the pass", Shown.before());
  Table.add("After the pass", Shown.after());
  Table.add("Undefined behaviour at", Shown.undefined_at());
  Table.add("Poison from", Shown.poison_from());
  return Table.view("Counterexample");
}

static Value regressionView(const v1::MetricGap &Gap) {
  FactTable Table;
  Table.add("A, " + Gap.name_of_a(), describeFigure(Gap.unit(), Gap.a()));
  Table.add("B, " + Gap.name_of_b(), Gap.is_endless()
                                         ? "reaches its limit"
                                         : describeFigure(Gap.unit(), Gap.b()));
  if (Gap.change() && Gap.unit() != v1::UNIT_TEST)
    Table.add(Gap.is_confirmed() ? "Due to this pass"
                                 : "Possibly due to this pass",
              describeFigure(Gap.unit(), Gap.cost()));
  return Table.view("The regression");
}

static Value factsView(const v1::Finding &Finding) {
  if (Finding.has_counterexample())
    return counterexampleView(Finding.counterexample());
  return isRegression(Finding) ? regressionView(Finding.regression()) : false;
}

/// describeSetup() names only the stock engine.
static std::string describeSetting(const v1::Report &Report) {
  if (Report.llvm_version().empty())
    return "";
  return join({describeSetup(Report),
               Report.engine() == v1::ENGINE_STOCK ? "" : "linked engine"});
}

Value findingView(const v1::Sighting &Seen) {
  constexpr size_t MaxHeading = 80;
  const v1::Finding &Finding = Seen.finding();
  const v1::Job &Job = Seen.job();
  const v1::Report &Report = Job.report();
  const std::string &Function = functionName(Finding);
  uint32_t Omitted = Finding.history().omitted();
  std::vector<std::string> Stack = shownStack(Finding);
  return object(
      {{"id", Finding.id()},
       {"pass", linkView(passName(Finding))},
       {"offence", describeFault(Finding)},
       {"function", shortened(Function, MaxHeading)},
       {"in-full", Function.size() > MaxHeading ? Function : ""},
       {"mangled", Function == Finding.function() ? "" : Finding.function()},
       {"place", describePosition(Finding)},
       {"module", Job.request().module().name()},
       {"setting", join({describeSetting(Report), twinName(Finding, Report)})},
       {"message", Finding.message()},
       {"facts", factsView(Finding)},
       {"stack", list(Stack)},
       {"has-stack", !Stack.empty()},
       {"steps", historyView(Finding)},
       {"has-steps", Finding.has_history()},
       {"is-variance", Finding.kind() == v1::FINDING_KIND_DEBUG_VARIANCE},
       {"omitted",
        Omitted ? count(Omitted, "earlier pass", "earlier passes") : ""},
       {"diffs", diffs(Finding)},
       {"plot", plotView(Finding.regression())},
       {"losses", Finding.losses()
                      ? count(Finding.losses(), "such loss", "such losses")
                      : ""},
       {"affected", list(Finding.affected_functions(),
                         [&](const std::string &Name) {
                           return demangled(Finding, Name);
                         })},
       {"has-affected", !Finding.affected_functions().empty()},
       {"notes", list(Report.notes())},
       {"group", Finding.group()},
       {"job", Job.id()},
       {"time", formatTime(Job.created_at())}});
}

Value jobView(const v1::Job &Job, const KnownGroups &Known) {
  const v1::Report &Report = Job.report();
  SafeRequest Safe = makeSafe(Job.request());
  bool IsClean = Report.verdict() == v1::VERDICT_CLEAN;
  return object(
      {{"id", Job.id()},
       {"module", Job.request().module().name()},
       {"outcome", outcome(Job)},
       {"time", formatTime(Job.created_at())},
       {"setting", describeSetting(Report)},
       {"coverage", IsClean ? coverage(Report) : ""},
       {"error", Report.error()},
       {"notes", list(Report.notes())},
       {"command", commandLine(Safe.Request)},
       {"left-out", describeLeftOut(Safe)},
       {"input", fileView(savedModule(Job))},
       {"has-findings", !Report.findings().empty()},
       {"findings", list(Report.findings(), [&](const v1::Finding &Finding) {
          return findingRow(Finding, Job, Known);
        })}});
}

} // namespace passblame::web
