#include "server/web/Views.h"

#include "support/repro/StoredRequest.h"
#include "support/text/EnumNames.h"
#include "support/text/SweepPhrases.h"
#include "support/text/Views.h"

#include <algorithm>
#include <fmt/format.h>
#include <ranges>

namespace passblame::web {

std::string formatTime(const google::protobuf::Timestamp &Time) {
  return Time.seconds() ? formatLocalTime(Time, "%F %R") : "";
}

Value linkView(const std::string &Name) {
  return object({{"name", Name}, {"key", urlEncode(Name)}});
}

Value passRow(const v1::PassRanking::Row &Pass) {
  return object(
      {{"pass", linkView(Pass.pass())},
       {"count", Pass.count()},
       {"modules", Pass.modules()},
       {"groups", Pass.groups()},
       {"losses", Pass.losses() ? count(Pass.losses(), "loss", "losses") : ""},
       {"kinds", list(Pass.kinds(),
                      [](int Kind) {
                        return spell(static_cast<v1::FindingKind>(Kind));
                      })},
       {"last", formatTime(Pass.last_seen())}});
}

Value reportedView(const std::string &Url) {
  if (Url.empty())
    return false;
  // Any other scheme might run something.
  return object(
      {{"url", Url}, {"is-link", startsWithAny(Url, {"https://", "http://"})}});
}

Value groupRow(const v1::Group &Group, const std::string &Filters) {
  const v1::Finding &Example = Group.example().finding();
  return object({{"id", Group.id()},
                 {"standing", describeChange(Group)},
                 {"filters", Filters},
                 {"pass", linkView(passName(Example))},
                 {"offence", describeFault(Example)},
                 {"symptom", describeSymptom(Group)},
                 {"example", Example.id()},
                 {"count", Group.count()},
                 {"modules", Group.modules()},
                 {"targets", list(Group.targets(), linkView)},
                 {"llvms", list(Group.llvms(), linkView)},
                 {"first", formatTime(Group.first_seen())},
                 {"last", formatTime(Group.last_seen())},
                 {"report", reportedView(Group.url())}});
}

Value findingRow(const v1::Finding &Finding, const v1::Job &Job,
                 const KnownGroups &Known) {
  constexpr size_t MaxName = 100;
  const std::string &Function = functionName(Finding);
  return object({{"id", Finding.id()},
                 {"is-known", Known.contains(Finding.group())},
                 {"name", passName(Finding)},
                 {"offence", describeFault(Finding)},
                 {"function", shortened(Function, MaxName)},
                 {"in-full", Function.size() > MaxName ? Function : ""},
                 {"module", Job.request().module().name()},
                 {"target", Job.report().target()},
                 {"llvm", Job.request().llvm()},
                 {"is-stock", Job.report().engine() == v1::ENGINE_STOCK},
                 {"time", formatTime(Job.created_at())}});
}

Value sweepRow(const v1::Sweep &Sweep) {
  return object({{"id", Sweep.id()},
                 {"name", Sweep.name()},
                 {"labels", labelsOf(Sweep)},
                 {"state", describeState(Sweep)},
                 {"is-whole", hasWholeResult(Sweep)},
                 {"is-running", Sweep.state() == v1::SWEEP_STATE_RUNNING},
                 {"is-build", Sweep.has_build()},
                 {"build", Sweep.build().command()},
                 {"totals", describe(Sweep.totals())},
                 {"time", formatTime(Sweep.created_at())}});
}

Value jobRow(const v1::Job &Job) {
  return object({{"id", Job.id()},
                 {"outcome", outcome(Job)},
                 {"llvm", Job.request().llvm()},
                 {"is-stock", Job.report().engine() == v1::ENGINE_STOCK},
                 {"command",
                  shortened(commandLine(makeSafe(Job.request()).Request), 200)},
                 {"time", formatTime(Job.created_at())}});
}

Value entryRow(const v1::Entry &Entry) {
  const std::string &Error = Entry.job().report().error();
  return object({{"path", Entry.path()},
                 {"command", Entry.command()},
                 {"verdict", spell(Entry.verdict())},
                 {"why", Error.empty() ? Entry.reason() : Error},
                 {"job", Entry.job().id()}});
}

static Value costRow(const v1::PassCost &Cost) {
  return object({{"name", Cost.pass()},
                 {"is-suspect", Cost.is_suspect()},
                 {"cost", describeCost(Cost)},
                 {"count", Cost.count()}});
}

static std::string describeShards(const v1::Sweep &Sweep) {
  if (Sweep.shard_count() < 2)
    return "";
  return fmt::format("{} of {} shards",
                     std::ranges::count(Sweep.shards(),
                                        v1::SWEEP_STATE_COMPLETE,
                                        &v1::Shard::state),
                     Sweep.shard_count());
}

Value groupRows(const v1::SweepReport &Report, size_t Max, bool OnlyFailing) {
  Value Rows;
  for (const v1::Group &Group : Report.groups() | std::views::take(Max))
    if (Group.fails() || !OnlyFailing)
      Rows.append(groupRow(
          Group,
          "sweep=" +
              (isGone(Group) ? Report.baseline() : Report.sweep()).id()));
  return Rows;
}

Value sweepView(const v1::SweepReport &Report) {
  const v1::Totals &Sums = Report.totals();
  Value Totals;
  for (auto [Number, Name] : countsByVerdict(Sums))
    if (Number)
      Totals.append(object({{"count", Number}, {"name", Name}}));
  return object(
      {{"about", Report.has_sweep() ? sweepRow(Report.sweep()) : false},
       {"baseline",
        Report.has_baseline() ? sweepRow(Report.baseline()) : false},
       {"headline", headline(Report)},
       {"undated", !Report.has_sweep()},
       {"error", Report.error()},
       {"coverage", list(describeCoverage(Report))},
       {"notes", list(Report.notes())},
       {"running", Report.sweep().state() == v1::SWEEP_STATE_RUNNING},
       {"done", Sums.inputs()},
       {"inputs", Report.sweep().inputs()},
       {"shards", describeShards(Report.sweep())},
       {"has-costs", !Report.costs().empty()},
       {"costs", list(Report.costs(), costRow)},
       {"entries", Sums.entries()},
       {"sums", Totals},
       {"has-groups", !Report.groups().empty()},
       {"groups", groupRows(Report, MaxGroupsOnPage, /*OnlyFailing=*/false)},
       {"has-more", Report.groups_size() > MaxGroupsOnPage},
       {"advice", Report.advice()},
       {"has-regressions", !Report.regressions().empty()},
       {"regressions", list(Report.regressions(),
                            [](const v1::Regression &Worse) {
                              return object({{"path", Worse.path()},
                                             {"now", describe(Worse)}});
                            })},
       {"has-omissions", !Report.omissions().empty()},
       {"omissions", list(Report.omissions(), [](const v1::Omission &Omission) {
          return object({{"count", Omission.count()},
                         {"verdict", spell(Omission.verdict())},
                         {"reason", linkView(Omission.reason())},
                         {"path", Omission.path()}});
        })}});
}

} // namespace passblame::web
