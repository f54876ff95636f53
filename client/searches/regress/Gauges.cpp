#include "client/searches/regress/Gauges.h"

#include "client/searches/bisect/TestRunner.h"
#include "support/Sha256.h"

namespace passblame {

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

Gauge makeGauge(const std::string &Function, v1::Metric Metric, v1::Unit Unit,
                double A, double B) {
  Gauge New{Function};
  New.Gap.set_metric(Metric);
  New.Gap.set_unit(Unit);
  New.Gap.set_a(A);
  New.Gap.set_b(B);
  return New;
}

std::vector<Gauge> worstFirst(std::vector<Gauge> All) {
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
