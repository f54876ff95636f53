#include "support/text/Regressions.h"

#include "support/text/Phrases.h"

#include <cmath>
#include <fmt/format.h>

namespace passblame {

std::string describeFigure(v1::Unit Unit, double Figure) {
  const size_t Whole = std::lround(Figure);
  switch (Unit) {
  case v1::UNIT_BYTES:
    return count(Whole, "byte", "bytes");
  case v1::UNIT_INSTRUCTIONS:
    return count(Whole, "instruction", "instructions");
  case v1::UNIT_LOOPS:
    return count(Whole, "vectorised loop", "vectorised loops");
  case v1::UNIT_TREES:
    return count(Whole, "vectorised tree", "vectorised trees");
  case v1::UNIT_SECONDS:
    return fmt::format("{:.3f} s", Figure);
  default:
    return Whole ? "a test that fails" : "a test that passes";
  }
}

const char *describeEffect(const v1::MetricGap &Gap) {
  struct Words {
    const char *Worse, *MaybeWorse, *Gone, *Better, *MaybeBetter;
  };
  static constexpr Words Size{
      "leaves the code larger", "may leave the code larger",
      "no longer makes the code smaller", "makes the code smaller",
      "may make the code smaller"},
      Vectors{"leads to less vectorisation", "may lead to less vectorisation",
              "no longer leads to vectorisation", "leads to more vectorisation",
              "may lead to more vectorisation"},
      Test{"makes the test fail", "may make the test fail",
           "no longer makes the test pass", "makes the test pass",
           "may make the test pass"};
  if (Gap.is_endless())
    return "exceeds its time or memory limit";
  if (Gap.metric() == v1::METRIC_COMPILE_TIME)
    return Gap.is_a_newer() ? "takes less time" : "takes more time";
  const Words *For = &Test;
  if (Gap.metric() != v1::METRIC_TEST)
    For = Gap.metric() == v1::METRIC_SIZE ? &Size : &Vectors;
  // A newer LLVM that is better for having dropped a pass is no praise for it.
  if (Gap.is_a_newer() && Gap.change() != v1::PASS_CHANGE_NEW)
    return Gap.is_confirmed() ? For->Better : For->MaybeBetter;
  if (!Gap.is_confirmed())
    return For->MaybeWorse;
  return Gap.change() == v1::PASS_CHANGE_GONE ? For->Gone : For->Worse;
}

const char *nameOfStage(const v1::Finding &Finding) {
  if (Finding.regression().is_from_front_end())
    return "the front end";
  if (!Finding.stage())
    return "an unknown pass";
  return Finding.stage() == v1::TOOL_OPT ? "the optimiser"
                                         : "the code generator";
}

static std::string describeFigures(const v1::MetricGap &Gap) {
  std::string OfB = describeFigure(Gap.unit(), Gap.b());
  if (Gap.is_endless())
    OfB = "no end within its limits";
  else if (Gap.b() > Gap.a() && Gap.a() >= 0.001)
    OfB += fmt::format(", {:.0f}% more", 100 * (Gap.b() - Gap.a()) / Gap.a());
  return fmt::format("A, {}: {}\nB, {}: {}", Gap.name_of_a(),
                     describeFigure(Gap.unit(), Gap.a()), Gap.name_of_b(), OfB);
}

static std::string describeChange(const v1::MetricGap &Gap) {
  switch (Gap.change()) {
  case v1::PASS_CHANGE_CHANGED:
    return "Both run the pass there, and its result has changed.";
  case v1::PASS_CHANGE_NEW:
    return Gap.is_a_newer() ? "Only B runs the pass there: it is gone from A."
                            : "Only B runs the pass there: it is new.";
  case v1::PASS_CHANGE_GONE:
    return Gap.is_a_newer() ? "Only A runs the pass there: it is new."
                            : "Only A runs the pass there: it is gone from B.";
  default:
    return "";
  }
}

static std::string describeSlowness(const v1::MetricGap &Gap) {
  // Below this, a change of the input or of the speed is not worth a word.
  constexpr double Much = 1.5;
  if (Gap.is_endless())
    return "B has reached its limit of time or of memory in this pass.";
  if (Gap.change() == v1::PASS_CHANGE_NEW)
    return "Only B runs the pass.";
  if (!Gap.input_of_a() || !Gap.input_of_b())
    return "Whether its input has grown is not known.";
  double Growth = static_cast<double>(Gap.input_of_b()) /
                  static_cast<double>(Gap.input_of_a());
  const char *Cause = "The pass itself is slower in B";
  if (Growth >= Much)
    Cause = Gap.b() >= Much * Growth * Gap.a()
                ? "Its input is larger in B, and it takes longer for each "
                  "instruction too"
                : "Its input is larger in B";
  return fmt::format("{}: it runs on {} instructions in all, against {} in A.",
                     Cause, Gap.input_of_b(), Gap.input_of_a());
}

static std::string describeEvidence(const v1::Finding &Finding) {
  const v1::MetricGap &Gap = Finding.regression();
  const double Whole = std::abs(Gap.b() - Gap.a());
  std::string Share = Gap.cost() < Whole
                          ? fmt::format("{} of the {}", Gap.cost(),
                                        describeFigure(Gap.unit(), Whole))
                          : "the whole difference";
  if (Gap.is_confirmed())
    return fmt::format("Confirmed by crossing over: {} accounts for {}.",
                       Gap.is_from_front_end() ? "the front end" : "the pass",
                       Share);
  if (Gap.change())
    return "Not confirmed: the pass is only a suspect, from the counts after "
           "each pass.";
  if (Finding.stage())
    return "Crossing over has found the stage, but no single pass in it.";
  return "Crossing over was not possible, and the counts after each pass show "
         "no suspect.";
}

std::string describeGap(const v1::Finding &Finding) {
  const v1::MetricGap &Gap = Finding.regression();
  if (Gap.metric() == v1::METRIC_COMPILE_TIME)
    return describeFigures(Gap) + "\n" + describeSlowness(Gap);
  std::vector<std::string> Lines{
      Gap.is_from_front_end() ? "The modules differ before any pass has run."
                              : "",
      describeFigures(Gap), Gap.is_confirmed() ? describeChange(Gap) : "",
      describeEvidence(Finding)};
  if (!Gap.other_function().empty())
    Lines.push_back(
        fmt::format("It makes the difference as it runs on {}.",
                    oneLine(demangled(Finding, Gap.other_function()))));
  for (const std::string &Remark : Gap.remarks())
    Lines.push_back("B's remark: " + oneLine(Remark));
  if (Gap.metric() == v1::METRIC_VECTORIZATION && Gap.remarks().empty())
    Lines.emplace_back("B's vectoriser has no remark on it.");
  return join(Lines, "\n");
}

std::string describeComparison(const v1::Baseline &Baseline,
                               v1::Unit OfThreshold,
                               const std::string &VersionOfB) {
  std::string Sides = fmt::format("between A (LLVM {}) and B (LLVM {})",
                                  Baseline.llvm_version(), VersionOfB);
  if (Baseline.metric() == v1::METRIC_TEST)
    return "your test " + Sides;
  if (Baseline.metric() == v1::METRIC_VECTORIZATION)
    return "the vectorised loops and trees " + Sides;
  return fmt::format("the {} {}; growth below {} or {}% is ignored",
                     Baseline.metric() == v1::METRIC_SIZE
                         ? "size of each function"
                         : "time of each pass",
                     Sides, describeFigure(OfThreshold, Baseline.min_growth()),
                     Baseline.min_percent());
}

} // namespace passblame
