#include "client/searches/regress/CompileTime.h"

#include "client/searches/regress/Gauges.h"
#include "pipelines/blame/StepRecorder.h"
#include "support/Findings.h"

namespace passblame {

using PassTime = v1::Measurement::PassTime;

namespace {

/// The times of one compiler. Other work on the machine only ever adds to a
/// time, so the shortest of several runs is the best estimate.
class BestTimes {
public:
  explicit BestTimes(const v1::Measurement &First)
      : All(First.times().begin(), First.times().end()) {}

  void add(const v1::Measurement &Next) {
    for (const PassTime &Each : Next.times())
      for (PassTime &Best : All)
        if (Best.pass().pass_label() == Each.pass().pass_label() &&
            Each.seconds() < Best.seconds())
          Best = Each;
  }

  /// It has no time if the compiler lacks the pass.
  PassTime find(const v1::ListedPass &Pass) const {
    for (const PassTime &Each : All)
      if (Each.pass().pass_label() == Pass.pass_label())
        return Each;
    for (const PassTime &Each : All)
      if (keyOf(Each.pass()) == keyOf(Pass))
        return Each;
    return {};
  }

  double total() const {
    double Sum = 0;
    for (const PassTime &Each : All)
      Sum += Each.seconds();
    return Sum;
  }

  std::vector<PassTime> All;
};

} // namespace

static std::vector<PassTime> slowerPasses(const BestTimes &A,
                                          const BestTimes &B,
                                          const v1::Baseline &Thresholds) {
  std::vector<PassTime> Slower;
  for (const PassTime &InB : B.All) {
    // A pass that seems new may only have a new name, and then costs nothing.
    PassTime InA = A.find(InB.pass());
    bool MayBeRenamed =
        !InA.has_pass() && B.total() - A.total() < InB.seconds() / 2;
    if (!MayBeRenamed && exceeds(Thresholds, InA.seconds(), InB.seconds()))
      Slower.push_back(InB);
  }
  std::ranges::sort(Slower, std::greater(), [&](const PassTime &InB) {
    return InB.seconds() - A.find(InB.pass()).seconds();
  });
  return Slower;
}

static v1::Finding findingFor(const PassTime &InA, const PassTime &InB) {
  v1::Finding Finding = InB.slowest();
  Finding.set_pass(InB.pass().pass());
  Finding.set_pass_label(InB.pass().pass_label());
  Finding.set_stage(InB.pass().stage());
  v1::MetricGap &Gap = *Finding.mutable_regression();
  Gap.set_metric(v1::METRIC_COMPILE_TIME);
  Gap.set_unit(v1::UNIT_SECONDS);
  Gap.set_a(InA.seconds());
  Gap.set_b(InB.seconds());
  Gap.set_cost(Gap.b() - Gap.a());
  Gap.set_is_confirmed(true);
  Gap.set_change(InA.has_pass() ? v1::PASS_CHANGE_CHANGED
                                : v1::PASS_CHANGE_NEW);
  Gap.set_input_of_a(InA.instructions());
  Gap.set_input_of_b(InB.instructions());
  return Finding;
}

/// The course has the time so far, by the order in which B's passes first run.
static void addCourse(v1::Finding &Finding, const BestTimes &A,
                      const BestTimes &B) {
  v1::MetricGap &Gap = *Finding.mutable_regression();
  v1::MetricGap::Point Sum = *Gap.add_course();
  for (const PassTime &InB : B.All) {
    Sum.set_pass(passName(InB.pass()));
    Sum.set_a(Sum.a() + A.find(InB.pass()).seconds());
    Sum.set_b(Sum.b() + InB.seconds());
    Sum.set_is_guilty(InB.pass().pass_label() == Finding.pass_label());
    *Gap.add_course() = Sum;
  }
}

/// B has used up its time or its memory, in a pass that need not be why.
static v1::Finding endlessPass(const BestTimes &A, const Compiler &B) {
  PassTime InB;
  *InB.mutable_slowest() = B.Whole.failure();
  *InB.mutable_pass() = passAt(InB.slowest());
  InB.set_seconds(timeoutOf(B.Request));
  v1::Finding Finding = findingFor(A.find(InB.pass()), InB);
  Finding.mutable_regression()->set_is_endless(true);
  return Finding;
}

absl::StatusOr<std::vector<v1::Finding>>
findSlowerPasses(const Compiler &A, const Compiler &B,
                 const v1::Baseline &Thresholds) {
  constexpr int Runs = 5;
  BestTimes OfA(A.Whole), OfB(B.Whole);
  if (B.Whole.has_failure())
    return std::vector{endlessPass(OfA, B)};
  // The two take turns, so that a busy moment cannot fall on one alone.
  for (int Run = 1; Run < Runs && !slowerPasses(OfA, OfB, Thresholds).empty();
       ++Run)
    for (auto [Each, Times] : {std::pair{&B, &OfB}, {&A, &OfA}}) {
      ASSIGN_OR_RETURN(std::optional<v1::Measurement> Again,
                       Each->run(Each->toTheEnd()));
      if (!Again)
        return absl::UnknownError(
            "a run that succeeded before has now failed; if it is close to its "
            "limit, raise --timeout");
      Times->add(*Again);
    }

  std::vector<v1::Finding> Findings;
  for (const PassTime &InB : slowerPasses(OfA, OfB, Thresholds))
    addCourse(Findings.emplace_back(findingFor(OfA.find(InB.pass()), InB)), OfA,
              OfB);
  return Findings;
}

} // namespace passblame
