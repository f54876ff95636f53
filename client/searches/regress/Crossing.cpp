#include "client/searches/regress/Crossing.h"

#include <algorithm>

namespace passblame {

Outcome Flip::narrow(std::optional<double> Figure) {
  // Where a pass has moved, a mix runs it twice or not at all. A figure far
  // outside the gap is from that, and says nothing about either compiler.
  if (!Figure ||
      std::abs(*Figure - (Start + End) / 2) > 1.5 * std::abs(End - Start)) {
    ++Skips;
    return Outcome::Skip;
  }
  bool IsEarly = std::abs(*Figure - Early) <= std::abs(*Figure - Late);
  (IsEarly ? Early : Late) = *Figure;
  return IsEarly ? Outcome::Good : Outcome::Bad;
}

SearchStep Flip::stepWith(std::function<Figure(unsigned)> Read) {
  return [this, Read = std::move(Read)](unsigned Point,
                                        unsigned) -> absl::StatusOr<Outcome> {
    constexpr unsigned MaxSkips = 12;
    if (Skips >= MaxSkips)
      return Outcome::Skip;
    ASSIGN_OR_RETURN(std::optional<double> Result, Read(Point));
    return narrow(Result);
  };
}

double Flip::costFrom(double From) const {
  return std::clamp(End > Start ? Late - From : From - Late, 0.0,
                    std::abs(End - Start));
}

v1::Measuring Crossing::toTheEnd() const {
  v1::Measuring How = Second.toTheEnd();
  How.set_function(Meter.Function);
  return How;
}

Figure Crossing::read(Compiler::Outcome Last,
                      const v1::Measurement &Earlier) const {
  Progress.show("crossing over" +
                (Meter.Function.empty() ? "" : " in " + Meter.Function));
  ASSIGN_OR_RETURN(std::optional<v1::Measurement> Taken, std::move(Last));
  if (!Taken)
    return std::nullopt;
  Taken->mutable_remarks()->MergeFrom(Earlier.remarks());
  return Meter.Read(*Taken);
}

absl::StatusOr<std::string> Crossing::list(const std::string &Module,
                                           const std::string &Function) const {
  v1::Measuring How;
  How.set_limit(0);
  How.set_lists(true);
  How.set_function(Function.empty() ? Meter.Function : Function);
  ASSIGN_OR_RETURN(std::optional<v1::Measurement> Listed,
                   Second.run(How, &Module));
  return Listed ? Listed->listing() : "";
}

/// These runs serve for all functions.
absl::Status CauseFinder::crossBetweenStages() {
  if (std::exchange(HasCrossed, true) || !First.exchangesModules() ||
      !Second.exchangesModules())
    return absl::OkStatus();
  ASSIGN_OR_RETURN(Optimized, First.module());
  if (First.Request.module().sha256() == Second.Request.module().sha256()) {
    AfterFrontEnd = Second.Whole;
  } else {
    ASSIGN_OR_RETURN(AfterFrontEnd, Second.run(Second.toTheEnd(), &Optimized));
  }
  if (!Second.hasOptimizer() || !Second.hasCodegen()) {
    AfterOptimizer = Second.hasOptimizer() ? First.Whole : AfterFrontEnd;
    return absl::OkStatus();
  }

  ASSIGN_OR_RETURN(std::optional<v1::Measurement> Written,
                   First.run(First.upTo(AllPasses)));
  if (!Written)
    return absl::OkStatus();
  Optimized = Written->output();
  v1::Measuring OnlyCodegen = Second.toTheEnd();
  OnlyCodegen.set_skip(AllPasses);
  // clang counts on through its code generator, which must not be skipped.
  if (!Second.Request.compiler().empty()) {
    v1::Measuring Counting = Second.upTo(0);
    Counting.set_steps(true);
    ASSIGN_OR_RETURN(std::optional<v1::Measurement> Listed,
                     Second.run(Counting, &Optimized));
    if (!Listed || !Second.startsAnywhere())
      return absl::OkStatus();
    Steps Skipped(*std::move(Listed));
    Skipped.skipFirst(Skipped.inOptimizer(), OnlyCodegen);
  }
  ASSIGN_OR_RETURN(AfterOptimizer, Second.run(OnlyCodegen, &Optimized));
  return absl::OkStatus();
}

absl::StatusOr<Cause> CauseFinder::find(const Gauge &Meter, double OfFirst,
                                        double OfSecond) {
  RETURN_IF_ERROR(crossBetweenStages());
  Crossing Both{First, Second, Meter, Progress};
  ASSIGN_OR_RETURN(std::optional<double> AtOptimizer, Both.read(AfterFrontEnd));
  if (!AtOptimizer)
    return Cause();
  ASSIGN_OR_RETURN(const Steps *RunOfFirst, First.steps());
  ASSIGN_OR_RETURN(const Steps *RunOfSecond, Second.steps());
  std::optional<double> AtCodegen;
  if (!RunOfFirst->hasRequiredChange(Meter.Function) &&
      !RunOfSecond->hasRequiredChange(Meter.Function)) {
    ASSIGN_OR_RETURN(AtCodegen, Both.read(AfterOptimizer));
  }

  // The stage that closes most of the gap is searched.
  auto Share = [&](double From, double To) {
    return (To - From) / (OfFirst - OfSecond);
  };
  double InFrontEnd = Share(OfSecond, *AtOptimizer);
  double InOptimizer = Share(*AtOptimizer, AtCodegen.value_or(OfFirst));
  double InCodegen = Share(AtCodegen.value_or(OfFirst), OfFirst);
  double Largest = std::max({InFrontEnd, InOptimizer, InCodegen});
  const double Gap = std::abs(OfFirst - OfSecond);
  Cause Found;
  if (Largest == InFrontEnd)
    return Cause{.IsFromFrontEnd = true,
                 .IsConfirmed = true,
                 .Cost = std::min(Largest, 1.0) * Gap};
  if (!AtCodegen)
    return Found;
  if (Largest == InOptimizer && Second.startsAnywhere()) {
    ASSIGN_OR_RETURN(Found, crossInOptimizer(Both, {*AtOptimizer, *AtCodegen}));
  } else if (Largest == InCodegen && First.Request.compiler().empty() &&
             Second.Request.compiler().empty()) {
    ASSIGN_OR_RETURN(Found,
                     crossInCodegen(Both, {*AtCodegen, OfFirst}, Optimized));
  }
  Found.Pass.set_stage(Largest == InOptimizer ? v1::TOOL_OPT : v1::TOOL_LLC);
  Found.Cost = std::min(Found.IsConfirmed ? Found.Cost : Largest * Gap, Gap);
  return Found;
}

} // namespace passblame
