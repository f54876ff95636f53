#include "client/searches/Regress.h"

#include "client/searches/regress/CompileTime.h"
#include "client/searches/regress/Course.h"
#include "client/searches/regress/Crossing.h"
#include "pipelines/blame/Diff.h"
#include "pipelines/blame/ShortDiff.h"
#include "support/LlvmVersions.h"
#include "support/text/Demangle.h"
#include "support/text/Phrases.h"
#include "support/text/Regressions.h"

#include <fmt/format.h>

namespace passblame {

static void addDemangledNames(v1::Finding &Finding) {
  constexpr size_t MaxSize = 2000;
  for (const std::string &Symbol :
       {Finding.function(), Finding.regression().other_function()}) {
    if (!Symbol.starts_with("_Z"))
      continue;
    if (std::string Name = demangle(Symbol); Name != Symbol)
      (*Finding.mutable_demangled())[Symbol] =
          escapeIfBinary(shortened(Name, MaxSize));
  }
}

static v1::PassChange changeOf(bool IsInA, bool IsInB) {
  if (IsInA && IsInB)
    return v1::PASS_CHANGE_CHANGED;
  return IsInB ? v1::PASS_CHANGE_NEW : v1::PASS_CHANGE_GONE;
}

static std::string diffOf(const std::string &CodeOfA,
                          const std::string &CodeOfB) {
  v1::Listing OfA, OfB;
  OfA.set_text(escapeIfBinary(CodeOfA));
  OfB.set_text(escapeIfBinary(CodeOfB));
  return diff(OfA, OfB);
}

namespace {

class Comparison {
public:
  Comparison(Connection &Service, const v1::Request &OfA,
             const v1::Request &OfB, const RegressTask &Task,
             const std::string *Module)
      : Task(Task), A(Service, OfA, Task.Metric, Module, Task.ClampsLimits),
        B(Service, OfB, Task.Metric, Module, Task.ClampsLimits) {}

  absl::StatusOr<v1::RecordRequest> run() {
    RETURN_IF_ERROR(measure(A, "A"));
    RETURN_IF_ERROR(measure(B, "B"));
    if (A.Whole.is_in_bytes() != B.Whole.is_in_bytes())
      return absl::InvalidArgumentError("only one of A and B generates code, "
                                        "so their sizes cannot be compared");
    Report = B.Report;
    Report.clear_checks();
    Report.clear_debug_info();
    *Baseline.mutable_request() = A.Request;
    Baseline.mutable_request()->set_llvm(A.Report.llvm());
    Baseline.set_metric(Task.Metric);
    Baseline.set_llvm_version(A.Report.llvm_version());
    Baseline.set_pipeline(A.Report.pipeline());
    setThresholds(Baseline, Task, A.Whole);

    RETURN_IF_ERROR(Task.Metric == v1::METRIC_COMPILE_TIME ? findSlower()
                                                           : findWorse());
    Report.set_verdict(Report.findings().empty() ? v1::VERDICT_CLEAN
                                                 : v1::VERDICT_FINDING);
    *Report.mutable_compared() =
        describeComparison(Baseline, unit(), B.Report.llvm_version());
    addNotes();
    v1::RecordRequest Found;
    *Found.mutable_request() = B.Request;
    Found.mutable_request()->set_llvm(B.Report.llvm());
    *Found.mutable_request()->mutable_baseline() = Baseline;
    *Found.mutable_report() = std::move(Report);
    return Found;
  }

private:
  absl::Status measure(Compiler &Side, const char *Name) const {
    if (absl::Status Refused = Side.measureWhole(); !Refused.ok()) {
      absl::Status Named(
          Refused.code(),
          fmt::format("with {}: {}", Name, std::string(Refused.message())));
      Refused.ForEachPayload(
          [&](absl::string_view Key, const absl::Cord &Value) {
            Named.SetPayload(Key, Value);
          });
      return Named;
    }
    const v1::Measurement &Taken = Side.Whole;
    bool IsTooSlow = &Side == &B && Task.Metric == v1::METRIC_COMPILE_TIME &&
                     hitsLimit(Taken.failure());
    if (Taken.has_failure() && !IsTooSlow)
      return absl::UnknownError(fmt::format(
          "with {} (LLVM {}), {}, so nothing can be measured; run `passblame "
          "check` to find out why",
          Name, Side.Report.llvm_version(), headline(Taken.failure())));
    if (Task.Metric == v1::METRIC_SIZE && Side.hasCodegen() &&
        !Taken.is_in_bytes() && Taken.sizes().empty())
      return absl::InvalidArgumentError(
          fmt::format("{} writes no code whose size could be measured", Name));
    if (Task.Metric == v1::METRIC_VECTORIZATION && !Side.hasOptimizer())
      return absl::InvalidArgumentError(
          "llc has no vectoriser; give the command of opt or of the compiler");
    if (Task.Metric == v1::METRIC_COMPILE_TIME && Taken.times().empty() &&
        !IsTooSlow)
      return absl::UnknownError(
          fmt::format("{} (LLVM {}) gives no time for any pass", Name,
                      Side.Report.llvm_version()));
    return absl::OkStatus();
  }

  bool doesAStart() const {
    return isNewer(B.Report.llvm_version(), A.Report.llvm_version());
  }

  void add(v1::Finding Finding) {
    Finding.set_kind(v1::FINDING_KIND_REGRESSION);
    Finding.set_twin(v1::TWIN_AS_GIVEN);
    Finding.set_compiler(B.Request.compiler());
    Finding.clear_stack();
    numberForCommand(Finding, B.Request);
    addDemangledNames(Finding);
    v1::MetricGap &Gap = *Finding.mutable_regression();
    Gap.set_name_of_a("LLVM " + A.Report.llvm_version());
    Gap.set_name_of_b("LLVM " + B.Report.llvm_version());
    Gap.set_is_a_newer(
        isNewer(A.Report.llvm_version(), B.Report.llvm_version()));
    Gap.set_does_a_start(doesAStart());
    Finding.set_message(describeGap(Finding));
    *Report.add_findings() = std::move(Finding);
    shortenDiffs(Report);
  }

  absl::Status findSlower() {
    ASSIGN_OR_RETURN(std::vector<v1::Finding> Slower,
                     findSlowerPasses(A, B, Baseline));
    for (v1::Finding &Each : Slower)
      add(std::move(Each));
    return absl::OkStatus();
  }

  absl::StatusOr<std::vector<Gauge>> gauges() const {
    if (Task.Metric == v1::METRIC_TEST)
      return testGauges(A.Whole, B.Whole, B.Request, Task.Test);
    if (Task.Metric == v1::METRIC_VECTORIZATION)
      return vectorizationGauges(A.Whole, B.Whole);
    return sizeGauges(A.Whole, B.Whole, Baseline);
  }

  absl::Status findWorse() {
    ASSIGN_OR_RETURN(std::vector<Gauge> Worse, gauges());
    if (Task.Function)
      std::erase_if(Worse, [&](const Gauge &Each) {
        return Each.Function != *Task.Function;
      });
    if (Worse.size() > Task.Top) {
      Report.set_incomplete(true);
      Report.add_notes(count(Worse.size() - Task.Top, "more function is",
                             "more functions are") +
                       " also worse, but by less; --top searches more");
      Worse.resize(Task.Top);
    }
    CauseFinder Finder(doesAStart() ? A : B, doesAStart() ? B : A);
    for (const Gauge &Each : Worse) {
      const v1::MetricGap &Gap = Each.Gap;
      ASSIGN_OR_RETURN(Cause Found, doesAStart()
                                        ? Finder.find(Each, Gap.a(), Gap.b())
                                        : Finder.find(Each, Gap.b(), Gap.a()));
      if (Each.Repeat)
        RETURN_IF_ERROR(Each.Repeat());
      if (!doesAStart()) {
        std::swap(Found.IsInFirst, Found.IsInSecond);
        std::swap(Found.StepOfFirst, Found.StepOfSecond);
        std::swap(Found.CodeOfFirst, Found.CodeOfSecond);
      }
      ASSIGN_OR_RETURN(v1::Finding Finding, explain(Each, std::move(Found)));
      add(std::move(Finding));
    }
    return absl::OkStatus();
  }

  /// In \p Found, the first compiler is A.
  absl::StatusOr<v1::Finding> explain(const Gauge &Meter, Cause Found) {
    ASSIGN_OR_RETURN(const Steps *OfA, A.steps());
    ASSIGN_OR_RETURN(const Steps *OfB, B.steps());
    v1::Finding Finding;
    std::string RunsOn;
    if (Found.Pass.stage() == v1::TOOL_OPT && Found.StepOfSecond)
      RunsOn = OfB->function(*Found.StepOfSecond);
    else if (Found.Pass.stage() == v1::TOOL_OPT && Found.StepOfFirst)
      RunsOn = OfA->function(*Found.StepOfFirst);
    const std::string &Function =
        Meter.Function.empty() ? RunsOn : Meter.Function;
    ASSIGN_OR_RETURN(std::vector<Station> Course,
                     followFunction(A, B, Meter.Gap, Function));

    const Station *Guilty = nullptr;
    if (Found.IsFromFrontEnd) {
      Guilty = Course.data();
    } else if (Found.IsConfirmed) {
      auto At = std::ranges::find_if(Course, [&](const Station &Each) {
        return Found.StepOfSecond
                   ? Each.StepOfB == Found.StepOfSecond
                   : Found.StepOfFirst && Each.StepOfA == Found.StepOfFirst;
      });
      Guilty = At == Course.end() ? nullptr : &*At;
    } else {
      Guilty = findSuspect(Course, Meter.Gap, Found.Pass.stage());
      Found = suspectAt(Guilty, Found);
    }

    if (Found.StepOfSecond &&
        !(Meter.Function.empty() && Found.Pass.stage() == v1::TOOL_LLC))
      Finding = OfB->site(*Found.StepOfSecond);
    Finding.set_function(Function);
    Finding.set_pass(Found.Pass.pass());
    Finding.set_pass_label(Found.Pass.pass_label());
    Finding.set_stage(Found.Pass.stage());
    if (Found.Pass.has_instance())
      Finding.set_instance(Found.Pass.instance());
    Finding.set_diff(diffOf(Found.CodeOfFirst, Found.CodeOfSecond));
    v1::MetricGap &Gap = *Finding.mutable_regression() = Meter.Gap;
    Gap.set_cost(Found.Cost > 0 ? Found.Cost : std::abs(Gap.b() - Gap.a()));
    Gap.set_is_confirmed(Found.IsConfirmed);
    if (Found.IsConfirmed && RunsOn != Function)
      Gap.set_other_function(RunsOn);
    Gap.set_is_from_front_end(Found.IsFromFrontEnd);
    Gap.mutable_crossings()->Assign(Found.Crossings.begin(),
                                    Found.Crossings.end());
    if (Finding.pass_label().empty())
      Finding.set_pass_label(nameOfStage(Finding));
    else
      Gap.set_change(changeOf(Found.IsInFirst, Found.IsInSecond));
    if (!Function.empty())
      addCourse(Gap, Course, Guilty);
    if (Course[0].A != Course[0].B && Course[0].A > 0 && Course[0].B > 0 &&
        !Found.IsFromFrontEnd)
      HaveFrontEndsDiffered = true;
    return Finding;
  }

  /// Keeps the stage and its cost from \p Searched, which is all that holds.
  static Cause suspectAt(const Station *At, const Cause &Searched) {
    Cause Suspect{.Cost = Searched.Cost};
    Suspect.Pass.set_stage(Searched.Pass.stage());
    if (At)
      Suspect = {.Pass = *At->Pass,
                 .IsInFirst = At->StepOfA.has_value(),
                 .IsInSecond = At->StepOfB.has_value(),
                 .Cost = Searched.Cost,
                 .StepOfFirst = At->StepOfA,
                 .StepOfSecond = At->StepOfB};
    return Suspect;
  }

  void addNotes() {
    if (HaveFrontEndsDiffered)
      Report.add_notes(
          "the two front ends already emit different numbers of instructions");
    for (const Compiler *Each : {&A, &B})
      if (const std::string &Difference = Each->Request.origin().difference();
          !Difference.empty())
        Report.add_notes(
            fmt::format("{} is a replay that does not match clang, because {}",
                        Each == &A ? "A" : "B", Difference));
    auto Total = [&](const Compiler &Each) {
      double Sum = 0;
      for (const v1::Measurement::PassTime &Time : Each.Whole.times())
        Sum += Time.seconds();
      for (const auto &[Function, Size] : Each.Whole.sizes())
        Sum += Size;
      return describeFigure(unit(), Sum);
    };
    if (Task.Metric == v1::METRIC_SIZE)
      Report.add_notes(
          fmt::format("all functions together have {} with A, and {} with B",
                      Total(A), Total(B)));
    else if (Task.Metric == v1::METRIC_COMPILE_TIME && !B.Whole.has_failure())
      Report.add_notes(fmt::format(
          "in one run, all passes together take {} with A, and {} with B",
          Total(A), Total(B)));
  }

  /// Of the thresholds.
  v1::Unit unit() const {
    if (Task.Metric == v1::METRIC_COMPILE_TIME)
      return v1::UNIT_SECONDS;
    return A.Whole.is_in_bytes() ? v1::UNIT_BYTES : v1::UNIT_INSTRUCTIONS;
  }

  const RegressTask &Task;
  Compiler A, B;
  v1::Baseline Baseline;
  v1::Report Report;
  bool HaveFrontEndsDiffered = false;
};

} // namespace

/// A worker counts an analysis towards the pass that asks for it, and
/// -time-passes does not. So beside a stock compiler, a worker's own tools run.
static absl::Status useOneEngine(Connection &Service, v1::Request &A,
                                 v1::Request &B) {
  ASSIGN_OR_RETURN(v1::Toolchain OfA, Service.findToolchain(A.llvm()));
  ASSIGN_OR_RETURN(v1::Toolchain OfB, Service.findToolchain(B.llvm()));
  if (OfA.engine() == OfB.engine())
    return absl::OkStatus();
  if (!Service.isLocal())
    return absl::InvalidArgumentError(
        "times can be compared only between two workers, or between two stock "
        "compilers");
  bool IsAWorker = OfA.engine() != v1::ENGINE_STOCK;
  ASSIGN_OR_RETURN(v1::Toolchain Stock,
                   Service.addOwnCompiler((IsAWorker ? OfA : OfB).bin_dir()));
  (IsAWorker ? A : B).set_llvm(Stock.name());
  return absl::OkStatus();
}

absl::StatusOr<v1::RecordRequest> regress(Connection &Service, v1::Request A,
                                          v1::Request B,
                                          const RegressTask &Task,
                                          const std::string *Module) {
  for (const v1::Request *Each : {&A, &B})
    for (const std::string &Word : Each->arguments())
      if (Word.find("-opt-bisect") != std::string::npos)
        return absl::InvalidArgumentError(
            "regress sets -opt-bisect-limit itself; leave it out");
  if ((A.tool() == v1::TOOL_LLC) != (B.tool() == v1::TOOL_LLC))
    return absl::InvalidArgumentError(
        "only one of A and B has an optimiser, so they cannot be compared");
  if (Task.Metric == v1::METRIC_COMPILE_TIME)
    RETURN_IF_ERROR(useOneEngine(Service, A, B));
  return Comparison(Service, A, B, Task, Module).run();
}

} // namespace passblame
