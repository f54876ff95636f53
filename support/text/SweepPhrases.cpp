#include "support/text/SweepPhrases.h"

#include "support/text/EnumNames.h"
#include "support/text/Excerpt.h"
#include "support/text/Regressions.h"

#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>

namespace passblame {

using Words = std::vector<std::string>;

bool isGone(const v1::Group &Group) {
  return Group.change() == v1::CHANGE_FIXED ||
         Group.change() == v1::CHANGE_UNCONFIRMED;
}

static bool isShownAsKnown(const v1::Group &Group) {
  return Group.known() && !isGone(Group);
}

std::string describeChange(const v1::Group &Group) {
  if (isShownAsKnown(Group))
    return "known";
  return Group.change() ? spell(Group.change()) : "";
}

std::string headline(const v1::Group &Group) {
  const v1::Finding &Example = Group.example().finding();
  return passName(Example) + " " + describeFault(Example);
}

std::string describeCounts(const v1::Group &Group) {
  return count(Group.count(), "finding", "findings") + " in " +
         count(Group.modules(), "module", "modules");
}

/// Says how a sweep differs from its baseline and from the known groups. The
/// result is empty if it was compared with neither.
static Words describeChanges(const v1::SweepReport &Report) {
  std::map<v1::Change, size_t> Counts;
  size_t Known = 0;
  for (const v1::Group &Group : Report.groups()) {
    if (isShownAsKnown(Group))
      ++Known;
    else
      ++Counts[Group.change()];
  }
  size_t New = Counts[v1::CHANGE_NEW], Spread = Counts[v1::CHANGE_SPREAD];
  if (!Report.has_baseline() && !New && Report.gate() == Report.verdict())
    return {};

  Words Parts;
  if (New)
    Parts.push_back(count(New, "new group", "new groups"));
  if (Spread)
    Parts.push_back(count(Spread, "group has spread", "groups have spread"));
  if (Report.no_longer_checked())
    Parts.push_back(
        count(Report.no_longer_checked(), "entry is", "entries are") +
        " no longer checked");
  if (Parts.empty() && Report.error().empty())
    Parts.emplace_back("nothing new");
  for (auto [Number, What] :
       {std::pair{Counts[v1::CHANGE_UNCHANGED], "unchanged"},
        {Known, "known"},
        {Counts[v1::CHANGE_FIXED], "fixed"},
        {Counts[v1::CHANGE_UNCONFIRMED], "not confirmed as fixed"}})
    if (Number)
      Parts.push_back(fmt::format("{} {}", Number, What));
  return Parts;
}

static size_t countUnverified(const v1::SweepReport &Report) {
  size_t Inputs = 0;
  for (const v1::Covered &Each : Report.covered())
    if (Each.coverage() == v1::COVERAGE_FAILURES)
      Inputs += Each.inputs();
  return Inputs;
}

static std::string describeFindings(const v1::SweepReport &Report) {
  if (Report.verdict() == v1::VERDICT_CLEAN && !countUnverified(Report))
    return "clean";
  if (Report.groups().empty())
    return "no findings";
  return count(Report.groups_size(), "group", "groups") + " of findings";
}

std::string describeState(const v1::Sweep &Sweep) {
  const v1::Totals &Sums = Sweep.totals();
  if (Sweep.state() == v1::SWEEP_STATE_RUNNING)
    return "still running";
  if (Sweep.state() != v1::SWEEP_STATE_COMPLETE)
    return "did not finish";
  if (Sweep.build().exit_status())
    return "the build failed";
  if (Sweep.build().has_lost_steps())
    return "some build steps were not recorded";
  if (Sums.clean() + Sums.finding() == 0)
    return "nothing was checked";
  return Sums.usage_error() ? "LLVM does not accept a command" : "complete";
}

bool hasWholeResult(const v1::Sweep &Sweep) {
  const v1::Totals &Sums = Sweep.totals();
  return Sweep.state() == v1::SWEEP_STATE_COMPLETE && isWhole(Sweep.build()) &&
         Sums.clean() + Sums.finding() > 0 && !Sums.usage_error();
}

/// Says what is wrong with a report that has an error.
static std::string describeTrouble(const v1::SweepReport &Report) {
  if (!Report.has_shard())
    return describeState(Report.sweep());
  // The other shards do not count.
  v1::Sweep Own;
  *Own.mutable_totals() = Report.totals();
  for (const v1::Shard &Shard : Report.sweep().shards())
    if (Shard.index() == Report.shard())
      Own.set_state(Shard.state());
  return describeState(Own);
}

std::string headline(const v1::SweepReport &Report) {
  Words Parts = describeChanges(Report);
  bool HasError = !Report.error().empty();
  // Such a sweep cannot tell that there is nothing to find.
  if (Parts.empty() && (!HasError || Report.totals().finding()))
    Parts.push_back(describeFindings(Report));
  const v1::Totals &Sums = Report.totals();
  size_t Unchecked =
      Sums.invalid_input() + Sums.inconclusive() + Sums.usage_error();
  if (Unchecked > Report.no_longer_checked())
    Parts.push_back(count(Unchecked, "entry", "entries") + " not checked");
  if (size_t Unverified = countUnverified(Report))
    Parts.push_back(count(Unverified, "file", "files") +
                    " only watched for crashes and hangs");
  return join({HasError ? describeTrouble(Report) : "", join(Parts)}, "; ");
}

std::string describeCost(const v1::PassCost &Cost) {
  return Cost.unit() == v1::UNIT_TEST
             ? count(Cost.count(), "test", "tests")
             : describeFigure(Cost.unit(), Cost.cost());
}

std::string describe(const v1::Regression &Worse) {
  return Worse.group().empty() ? spell(Worse.verdict()) + ": " + Worse.reason()
                               : "has a finding of group " + Worse.group();
}

std::vector<std::pair<uint32_t, const char *>>
countsByVerdict(const v1::Totals &Sums) {
  return {{Sums.clean(), "clean"},
          {Sums.finding(), "with findings"},
          {Sums.invalid_input(), "invalid"},
          {Sums.inconclusive(), "inconclusive"},
          {Sums.usage_error(), "with wrong usage"},
          {Sums.skipped(), "skipped"}};
}

std::string describe(const v1::Totals &Sums) {
  Words Parts;
  for (auto [Number, What] : countsByVerdict(Sums))
    if (Number)
      Parts.push_back(fmt::format("{} {}", Number, What));
  std::string Text = count(Sums.inputs(), "input", "inputs") + ", " +
                     count(Sums.entries(), "entry", "entries");
  if (!Parts.empty())
    Text += ": " + join(Parts);
  if (Sums.cached())
    Text += fmt::format("; {} cached", Sums.cached());
  return Text;
}

std::string describe(v1::Coverage Coverage, const std::string &Reason) {
  switch (Coverage) {
  case v1::COVERAGE_FAILURES:
    return "only watched for crashes and hangs, because " + Reason;
  case v1::COVERAGE_OPTIMIZER:
    return "verified after each of the optimiser's passes, and watched for "
           "crashes and hangs";
  default:
    return "replayed";
  }
}

Words describeCoverage(const v1::SweepReport &Report) {
  Words Checks, Lines;
  for (int Check : Report.sweep().build().checks())
    Checks.push_back(spell(static_cast<v1::Check>(Check)));
  for (const v1::Covered &Each : Report.covered()) {
    Lines.push_back(count(Each.inputs(), "file", "files") + " " +
                    describe(Each.coverage(), Each.reason()));
    if (Each.coverage() == v1::COVERAGE_REPLAY)
      Lines.back() +=
          " with --checks " + (Checks.empty() ? "verify" : join(Checks, ","));
  }
  if (std::ranges::count(Report.sweep().build().checks(), v1::CHECK_WRONG_CODE))
    Lines.emplace_back("wrong-code checks only IR, and runs no machine code");
  size_t Counted = 0;
  for (const v1::Covered &Each : Report.covered())
    Counted += Each.inputs();
  if (Counted > Report.totals().inputs())
    Lines.emplace_back("(a file can be in several of these lines)");
  return Lines;
}

std::string labelsOf(const v1::Sweep &Sweep) {
  Words All;
  for (const auto &[Name, Value] : Sweep.labels())
    All.push_back(fmt::format("{}={}", Name, Value));
  std::ranges::sort(All);
  return join(All, " ");
}

std::string describe(const v1::Sweep &Sweep) {
  return join({Sweep.id(), Sweep.name(), labelsOf(Sweep),
               formatLocalTime(Sweep.created_at())});
}

std::string describeSymptom(const v1::Group &Group) {
  static const RE2 MetadataKind(R"(![a-z][\w.]*)");
  std::string Line = firstLine(Group.example().finding().message());
  std::string Blanked = Line;
  RE2::GlobalReplace(&Blanked, MetadataKind, "_");
  return Blanked == Group.symptom() ? Line : Group.symptom();
}

} // namespace passblame
