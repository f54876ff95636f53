#include "client/searches/regress/Gauges.h"

#include "client/searches/bisect/TestRunner.h"
#include "support/Sha256.h"

#include <re2/re2.h>
#include <set>

namespace passblame {

using Figure = absl::StatusOr<std::optional<double>>;

void setThresholds(v1::Baseline &Baseline, const RegressTask &Task,
                   const v1::Measurement &OfA) {
  // Padding before a loop alone can move a size by 15 bytes. The CPU time of a
  // pass varies by a third on a busy machine.
  constexpr double Bytes = 24, Instructions = 6, Seconds = 0.05;
  if (Task.Metric == v1::METRIC_SIZE) {
    Baseline.set_min_growth(
        Task.MinGrowth.value_or(OfA.is_in_bytes() ? Bytes : Instructions));
    Baseline.set_min_percent(Task.MinPercent.value_or(5));
  } else if (Task.Metric == v1::METRIC_COMPILE_TIME) {
    Baseline.set_min_growth(Task.MinGrowth.value_or(Seconds));
    Baseline.set_min_percent(Task.MinPercent.value_or(60));
  }
}

bool exceeds(const v1::Baseline &Thresholds, double A, double B) {
  return B > A && B - A >= Thresholds.min_growth() &&
         100 * (B - A) >= A * Thresholds.min_percent();
}

static Gauge makeGauge(const std::string &Function, v1::Metric Metric,
                       v1::Unit Unit, double A, double B) {
  Gauge New{Function};
  New.Gap.set_metric(Metric);
  New.Gap.set_unit(Unit);
  New.Gap.set_a(A);
  New.Gap.set_b(B);
  return New;
}

static std::vector<Gauge> worstFirst(std::vector<Gauge> All) {
  auto Rank = [](const Gauge &Each) {
    return std::tuple(-std::abs(Each.Gap.b() - Each.Gap.a()), Each.Gap.unit(),
                      Each.Function);
  };
  std::ranges::sort(All, {}, Rank);
  return All;
}

/// A function that is inlined everywhere takes no room.
static double sizeOf(const v1::Measurement &Run, const std::string &Function) {
  return Run.sizes().contains(Function) ? Run.sizes().at(Function) : 0;
}

std::vector<Gauge> sizeGauges(const v1::Measurement &A,
                              const v1::Measurement &B,
                              const v1::Baseline &Thresholds) {
  std::vector<Gauge> Worse;
  for (const auto &[Function, Size] : B.sizes()) {
    if (!exceeds(Thresholds, sizeOf(A, Function), Size))
      continue;
    Worse.push_back(
        makeGauge(Function, v1::METRIC_SIZE,
                  B.is_in_bytes() ? v1::UNIT_BYTES : v1::UNIT_INSTRUCTIONS,
                  sizeOf(A, Function), Size));
    Worse.back().Read = [Function](const v1::Measurement &Run) -> Figure {
      return sizeOf(Run, Function);
    };
  }
  return worstFirst(std::move(Worse));
}

namespace {

/// What one vectoriser has done to a function.
struct Vectorized {
  /// A loop is known by its place in the source, if there is debug info. A tree
  /// may start at any of its instructions, so trees are only counted.
  std::multiset<std::string> Places;
  /// What the trees save, by the vectoriser's own estimate.
  int Saving = 0;

  Vectorized(const v1::Measurement &Run, const std::string &Function,
             bool OfLoops) {
    static const RE2 Cost(R"(cost (-?\d+))");
    for (const v1::Measurement::Remark &Each : Run.remarks()) {
      if (!Each.is_success() || Each.function() != Function ||
          Each.is_on_loop() != OfLoops)
        continue;
      Places.insert(OfLoops ? Each.source() : "");
      if (int Estimate = 0; RE2::PartialMatch(Each.text(), Cost, &Estimate))
        Saving -= Estimate;
    }
  }

  double countAlsoIn(const Vectorized &Other) const {
    std::vector<std::string> Both;
    std::ranges::set_intersection(Places, Other.Places,
                                  std::back_inserter(Both));
    return static_cast<double>(Both.size());
  }
};

} // namespace

static void addRemarks(Gauge &Lost, const v1::Measurement &B,
                       const Vectorized &InA, bool OfLoops) {
  constexpr int MaxRemarks = 6;
  for (const v1::Measurement::Remark &Each : B.remarks()) {
    if (Each.is_success() || Each.function() != Lost.Function ||
        Each.is_on_loop() != OfLoops ||
        (OfLoops && !InA.Places.contains(Each.source())))
      continue;
    std::string Text = Each.source().empty()
                           ? Each.text()
                           : Each.source() + ": " + Each.text();
    // The loop vectoriser follows each reason with the bare fact.
    bool IsBare =
        Each.text() == "loop not vectorized" && !Lost.Gap.remarks().empty();
    if (!IsBare && Lost.Gap.remarks_size() < MaxRemarks &&
        !std::ranges::count(Lost.Gap.remarks(), Text))
      Lost.Gap.add_remarks(Text);
  }
}

std::vector<Gauge> vectorizationGauges(const v1::Measurement &A,
                                       const v1::Measurement &B) {
  std::set<std::pair<std::string, bool>> Units;
  for (const v1::Measurement::Remark &Each : A.remarks())
    if (Each.is_success())
      Units.emplace(Each.function(), Each.is_on_loop());

  std::vector<Gauge> Worse;
  for (const auto &[Function, OfLoops] : Units) {
    Vectorized InA(A, Function, OfLoops), InB(B, Function, OfLoops);
    double All = InA.countAlsoIn(InA), Kept = InA.countAlsoIn(InB);
    // One wide tree may do the work of two narrow ones.
    if (Kept == All || (!OfLoops && Kept > 0 && InB.Saving >= InA.Saving))
      continue;
    Worse.push_back(makeGauge(Function, v1::METRIC_VECTORIZATION,
                              OfLoops ? v1::UNIT_LOOPS : v1::UNIT_TREES, All,
                              Kept));
    addRemarks(Worse.back(), B, InA, OfLoops);
    Worse.back().Read = [InA, Function,
                         OfLoops](const v1::Measurement &Run) -> Figure {
      return InA.countAlsoIn({Run, Function, OfLoops});
    };
  }
  return worstFirst(std::move(Worse));
}

namespace {

/// Runs the user's test, but not twice on one output unless it is to repeat.
class OutputTester {
public:
  OutputTester(v1::Request Request, const std::string &Command)
      : Request(std::move(Request)), Test(testOfFile(Command)) {}

  absl::StatusOr<Outcome> test(const std::string &Output,
                               const TestStep &Step) {
    std::string Hash = Sha256().add(Output).hex();
    if (!Step.StepsLeft || !Outcomes.contains(Hash)) {
      ASSIGN_OR_RETURN(ProcessResult Result,
                       testOutput(Test, Request, Output, Step));
      LastResult = describeResult(Result);
      ASSIGN_OR_RETURN(Outcomes[Hash], outcomeOf(Result, Step));
    }
    if (Step.StepsLeft)
      LastWith[Outcomes[Hash]] = Output;
    return Outcomes[Hash];
  }

  absl::Status repeat() {
    auto TestSide = [&](Outcome Wanted) {
      return test(LastWith[Wanted], {"the answer"});
    };
    ASSIGN_OR_RETURN(std::optional<Outcome> Flaky, findFlakySide(TestSide));
    return Flaky ? absl::UnknownError("the test is flaky: it gave different "
                                      "results for one output")
                 : absl::OkStatus();
  }

  std::string LastResult;

private:
  const v1::Request Request;
  const UserTest Test;
  std::map<std::string, Outcome> Outcomes;
  std::map<Outcome, std::string> LastWith;
};

} // namespace

absl::StatusOr<std::vector<Gauge>> testGauges(const v1::Measurement &A,
                                              const v1::Measurement &B,
                                              const v1::Request &OfB,
                                              const std::string &Test) {
  auto Tester = std::make_shared<OutputTester>(OfB, Test);
  ASSIGN_OR_RETURN(Outcome WithA, Tester->test(A.output(), {"with A", 1}));
  if (WithA != Outcome::Good)
    return absl::UnknownError("the test has to pass with A, and does not. " +
                              Tester->LastResult);
  ASSIGN_OR_RETURN(Outcome WithB, Tester->test(B.output(), {"with B", 1}));
  if (WithB == Outcome::Skip)
    return absl::UnknownError("the test cannot be run with B. " +
                              Tester->LastResult);
  if (WithB == Outcome::Good)
    return std::vector<Gauge>();

  Gauge Fails = makeGauge("", v1::METRIC_TEST, v1::UNIT_TEST, 0, 1);
  Fails.Read = [Tester](const v1::Measurement &Run) -> Figure {
    ASSIGN_OR_RETURN(Outcome Result,
                     Tester->test(Run.output(), {"a mix of A and B", 1}));
    if (Result == Outcome::Skip)
      return std::nullopt;
    return Result == Outcome::Bad ? 1.0 : 0.0;
  };
  Fails.Repeat = [Tester] { return Tester->repeat(); };
  return std::vector{Fails};
}

} // namespace passblame
