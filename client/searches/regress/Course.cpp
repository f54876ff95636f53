#include "client/searches/regress/Course.h"

#include "support/Findings.h"

namespace passblame {

static bool countsRemarks(const v1::MetricGap &Gap) {
  return Gap.metric() == v1::METRIC_VECTORIZATION;
}

namespace {

/// Walks along the steps that one compiler makes on a function.
class Walk {
public:
  Walk(const Steps &Run, const v1::Measurement &Whole, const v1::MetricGap &Gap,
       const std::string &Function)
      : Run(Run), Seen(Run.seenBy(Function)), Whole(Whole), Gap(Gap),
        Function(Function),
        Value(countsRemarks(Gap) ? 0 : Run.firstSize(Function)) {}

  /// Returns the next step, and notes its pass in \p At.
  size_t advance(Station &At) {
    size_t Step = Seen[Next++];
    At.Pass = &Run.pass(Step);
    std::optional<uint32_t> Size = Run.sizeAfter(Step, Function);
    At.ChangesSize |= Size.has_value();
    const bool OfLoops = Gap.unit() == v1::UNIT_LOOPS;
    if (!countsRemarks(Gap))
      Value = Size ? *Size : Value;
    else if (At.Pass->pass() == (OfLoops ? "loop-vectorize" : "slp-vectorizer"))
      Value = static_cast<double>(
          std::ranges::count_if(Whole.remarks(), [&](const auto &Each) {
            return Each.is_success() && Each.function() == Function &&
                   Each.is_on_loop() == OfLoops;
          }));
    return Step;
  }
  double value() const { return Value; }

  const Steps &Run;
  const std::vector<size_t> Seen;

private:
  const v1::Measurement &Whole;
  const v1::MetricGap &Gap;
  const std::string &Function;
  double Value;
  size_t Next = 0;
};

} // namespace

absl::StatusOr<std::vector<Station>>
followFunction(Compiler &A, Compiler &B, const v1::MetricGap &Gap,
               const std::string &Function) {
  ASSIGN_OR_RETURN(const Steps *OfA, A.steps());
  ASSIGN_OR_RETURN(const Steps *OfB, B.steps());
  Walk InA(*OfA, A.Whole, Gap, Function), InB(*OfB, B.Whole, Gap, Function);
  // The stock engine does not follow the code generator.
  bool HasCodegen =
      OfA->inOptimizer() < OfA->size() && OfB->inOptimizer() < OfB->size();
  std::vector<Station> Course{{.A = InA.value(), .B = InB.value()}};
  for (Side Next : OfA->alignWith(InA.Seen, *OfB, InB.Seen)) {
    Station At;
    if (Next != Side::Right)
      At.StepOfA = InA.advance(At);
    if (Next != Side::Left)
      At.StepOfB = InB.advance(At);
    At.A = InA.value();
    At.B = InB.value();
    if (HasCodegen || At.Pass->stage() == v1::TOOL_OPT)
      Course.push_back(At);
  }
  return Course;
}

const Station *findSuspect(const std::vector<Station> &Course,
                           const v1::MetricGap &Gap, v1::Tool Stage) {
  // Counts of IR and of machine code do not compare, so each stage has its own.
  if (!Stage) {
    const Station *InOptimizer = findSuspect(Course, Gap, v1::TOOL_OPT);
    return InOptimizer ? InOptimizer : findSuspect(Course, Gap, v1::TOOL_LLC);
  }
  auto IsInStage = [&](const Station &At) {
    return At.Pass && At.Pass->stage() == Stage;
  };
  auto Worse = [&](const Station &At) {
    return countsRemarks(Gap) ? At.A - At.B : At.B - At.A;
  };
  auto First = std::ranges::find_if(Course, IsInStage);
  auto End = std::find_if_not(First, Course.end(), IsInStage);
  if (First == End || Gap.metric() == v1::METRIC_TEST ||
      Worse(End[-1]) <= Worse(First[-1]))
    return nullptr;
  const double Half = (Worse(First[-1]) + Worse(End[-1])) / 2;
  auto Suspect = End - 1;
  while (Worse(Suspect[-1]) > Half)
    --Suspect;
  return &*Suspect;
}

void addCourse(v1::MetricGap &Gap, const std::vector<Station> &Course,
               const Station *Guilty) {
  constexpr size_t MaxPoints = 200;
  const size_t Stride =
      std::ranges::count_if(Course, &Station::ChangesSize) / MaxPoints + 1;
  for (size_t Changes = 0; const Station &At : Course) {
    bool IsKept = At.ChangesSize && Changes++ % Stride == 0;
    if (!IsKept && &At != Guilty && &At != &Course.front() &&
        &At != &Course.back())
      continue;
    v1::MetricGap::Point &Point = *Gap.add_course();
    if (At.Pass)
      Point.set_pass(passName(*At.Pass));
    Point.set_a(At.A);
    Point.set_b(At.B);
    Point.set_is_guilty(&At == Guilty);
  }
}

} // namespace passblame
