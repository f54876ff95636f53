#include "server/SweepVerdict.h"

#include "storage/SweepQueries.h"
#include "support/Findings.h"
#include "support/text/Strings.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <set>

namespace passblame {

/// Returns an empty string if all that the report covers is complete.
static std::string whatIsMissing(const v1::SweepReport &Report) {
  constexpr size_t MaxListed = 10;
  const v1::Sweep &Sweep = Report.sweep();
  std::set<uint32_t> Complete;
  for (const v1::Shard &Shard : Sweep.shards())
    if (Shard.state() == v1::SWEEP_STATE_COMPLETE)
      Complete.insert(Shard.index());
  if (Report.has_shard())
    return Complete.contains(Report.shard()) ? "" : "the shard is incomplete";
  std::vector<uint32_t> Missing;
  for (uint32_t Index = 0; Index < Sweep.shard_count(); ++Index)
    if (!Complete.contains(Index))
      Missing.push_back(Index);
  if (Missing.empty())
    return "";

  std::string Text = fmt::format(
      "the sweep is {}: it has results for {} of {} inputs",
      Sweep.state() == v1::SWEEP_STATE_RUNNING ? "still running" : "incomplete",
      Sweep.totals().inputs(), Sweep.inputs());
  if (Sweep.shard_count() == 1)
    return Text;
  size_t Count = Missing.size();
  Missing.resize(std::min(Count, MaxListed));
  return fmt::format("{}, and lacks shard{} {}{} of {}", Text,
                     Count > 1 ? "s" : "", fmt::join(Missing, ", "),
                     Count > MaxListed ? " and more" : "", Sweep.shard_count());
}

/// Returns an empty string for a build that has ended well, and for no build.
static std::string whatBuildLacks(const v1::Build &Build) {
  if (Build.exit_status())
    return fmt::format("the build failed with status {}", Build.exit_status());
  return Build.has_lost_steps() ? "some steps of the build could not be "
                                  "recorded; the disk may have been full"
                                : "";
}

static std::string whyNothingIsChecked(const v1::Sweep &Sweep) {
  if (!Sweep.has_build() || Sweep.inputs() > 0)
    return "nothing was checked";
  return "nothing was checked, because no compiler was seen; start from a "
         "clean tree, or put passblame-launch before a compiler that runs in a "
         "container or gets a new environment";
}

/// Judges only whether the sweep has run to its end and has checked anything.
static v1::Verdict judgeCoverage(v1::SweepReport &Report) {
  Report.set_error(whatIsMissing(Report));
  if (Report.error().empty())
    Report.set_error(whatBuildLacks(Report.sweep().build()));
  if (!Report.error().empty())
    return v1::VERDICT_INCONCLUSIVE;
  for (const v1::Omission &Omission : Report.omissions())
    if (Omission.verdict() == v1::VERDICT_USAGE_ERROR) {
      Report.set_error(Omission.reason());
      break;
    }
  const v1::Totals &Totals = Report.totals();
  if (Totals.usage_error())
    return v1::VERDICT_USAGE_ERROR;
  // One shard of many may well have nothing to check.
  if (Totals.clean() + Totals.finding() > 0 ||
      (Report.has_shard() && Totals.skipped() == Totals.entries()))
    return v1::VERDICT_CLEAN;
  Report.set_error(whyNothingIsChecked(Report.sweep()));
  return Totals.invalid_input() > Totals.inconclusive()
             ? v1::VERDICT_INVALID_INPUT
             : v1::VERDICT_INCONCLUSIVE;
}

static v1::Verdict judgeEntries(const v1::Totals &Totals,
                                v1::Verdict Coverage) {
  if (Totals.finding())
    return v1::VERDICT_FINDING;
  if (Coverage != v1::VERDICT_CLEAN)
    return Coverage;
  if (Totals.inconclusive())
    return v1::VERDICT_INCONCLUSIVE;
  return Totals.invalid_input() ? v1::VERDICT_INVALID_INPUT : v1::VERDICT_CLEAN;
}

static bool hasFailingGroup(const v1::SweepReport &Report) {
  return std::ranges::any_of(Report.groups(), &v1::Group::fails);
}

static v1::Verdict judgeGate(const v1::SweepReport &Report,
                             v1::Verdict Coverage) {
  if (hasFailingGroup(Report))
    return v1::VERDICT_FINDING;
  if (Coverage == v1::VERDICT_CLEAN && Report.no_longer_checked())
    return v1::VERDICT_INCONCLUSIVE;
  return Coverage;
}

static std::string advise(const v1::SweepReport &Report) {
  std::vector<std::string> Ways;
  if (hasFailingGroup(Report))
    Ways.push_back(fmt::format(
        "to accept a group until it is fixed, run `passblame triage {} --known "
        "URL`, or put its ID in the file of --known",
        Report.groups(0).id()));
  if (Report.no_longer_checked())
    Ways.emplace_back("to accept what is no longer checked, run this command "
                      "once with --accept-unchecked");
  return join(Ways, "; ");
}

absl::StatusOr<v1::SweepReport> judgeSweep(Database &Db,
                                           const v1::SweepQuery &Wanted) {
  ASSIGN_OR_RETURN(v1::SweepReport Report, describeSweep(Db, Wanted));
  bool OnlyNew = Wanted.only_new() || !Wanted.baseline().empty() ||
                 !Wanted.known().empty();
  if (!Wanted.baseline().empty() && !Report.has_baseline())
    Report.add_notes("no earlier sweep called " + Wanted.baseline() +
                     " has checked anything, so every group is new");
  else if (Report.has_baseline() &&
           Report.baseline().state() != v1::SWEEP_STATE_COMPLETE)
    Report.add_notes(
        "the baseline is incomplete, so an old group may be reported as new");

  auto &Groups = *Report.mutable_groups();
  for (v1::Group &Group : Groups) {
    if (OnlyNew && !Group.change() && !Group.known())
      Group.set_change(v1::CHANGE_NEW);
    Group.set_fails(!OnlyNew || failsGate(Group));
  }
  // Failing groups come first. Within one kind of change, the largest does.
  std::sort(Groups.begin(), Groups.end(), [](auto &A, auto &B) {
    return std::tuple(B.fails(), A.change(), B.count(), A.id()) <
           std::tuple(A.fails(), B.change(), A.count(), B.id());
  });

  v1::Verdict Coverage = judgeCoverage(Report);
  Report.set_verdict(judgeEntries(Report.totals(), Coverage));
  Report.set_gate(OnlyNew ? judgeGate(Report, Coverage) : Report.verdict());
  Report.set_is_gate_of_name(Report.has_baseline() &&
                             Wanted.baseline() == Report.sweep().name());
  if (OnlyNew)
    Report.set_advice(advise(Report));
  return Report;
}

} // namespace passblame
