#include "server/web/Views.h"

#include "support/text/EnumNames.h"
#include "support/text/SweepPhrases.h"

#include <algorithm>
#include <fmt/format.h>
#include <ranges>

namespace passblame::web {

/// A sweep's page shows at most this many groups.
static constexpr int MaxGroups = 200;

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

Value groupRow(const v1::Group &Group, const std::string &Filters) {
  const v1::Finding &Example = Group.example().finding();
  const std::string &Url = Group.url();
  return object(
      {{"id", Group.id()},
       {"standing", describeChange(Group)},
       {"filters", Filters},
       {"pass", linkView(passName(Example))},
       {"offence", describeFault(Example)},
       {"symptom", Group.symptom()},
       {"example", Example.id()},
       {"count", Group.count()},
       {"modules", Group.modules()},
       {"targets", list(Group.targets(), linkView)},
       {"llvms", list(Group.llvms(), linkView)},
       {"first", formatTime(Group.first_seen())},
       {"last", formatTime(Group.last_seen())},
       {"reported", Url},
       // Any other scheme might run something.
       {"is-link", Url.starts_with("https://") || Url.starts_with("http://")}});
}

Value findingRow(const v1::Finding &Finding, const v1::Job &Job) {
  return object({{"id", Finding.id()},
                 {"name", passName(Finding)},
                 {"offence", describeFault(Finding)},
                 {"function", shortened(functionName(Finding), 100)},
                 {"module", Job.request().module().name()},
                 {"target", Job.report().target()},
                 {"llvm", Job.request().llvm()},
                 {"time", formatTime(Job.created_at())}});
}

Value sweepRow(const v1::Sweep &Sweep) {
  return object({{"id", Sweep.id()},
                 {"name", Sweep.name()},
                 {"labels", labelsOf(Sweep)},
                 {"state", spell(Sweep.state())},
                 {"totals", describe(Sweep.totals())},
                 {"time", formatTime(Sweep.created_at())}});
}

Value jobRow(const v1::Job &Job) {
  return object({{"id", Job.id()},
                 {"outcome", outcome(Job)},
                 {"llvm", Job.request().llvm()},
                 {"command",
                  shortened(commandLine(makeSafe(Job.request()).Request), 200)},
                 {"time", formatTime(Job.created_at())}});
}

Value groupRows(const v1::SweepReport &Report, size_t Max, bool OnlyFailing) {
  Value Rows;
  for (const v1::Group &Group : Report.groups() | std::views::take(Max))
    if (Group.fails() || !OnlyFailing)
      Rows.push_back(groupRow(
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
      Totals.push_back(object({{"count", Number}, {"name", Name}}));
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
       {"entries", Sums.entries()},
       {"sums", Totals},
       {"has-groups", !Report.groups().empty()},
       {"groups", groupRows(Report, MaxGroups, /*OnlyFailing=*/false)},
       {"has-more", Report.groups_size() > MaxGroups},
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
                         {"reason", Omission.reason()},
                         {"path", Omission.path()}});
        })}});
}

Value trendView(const v1::SweepList &Sweeps) {
  uint64_t Highest = 1;
  for (const v1::Sweep &Sweep : Sweeps.sweeps())
    Highest = std::max<uint64_t>(Highest, Sweep.totals().finding());
  Value Bars;
  for (int I = Sweeps.sweeps_size() - 1; I >= 0; --I) {
    const v1::Sweep &Sweep = Sweeps.sweeps(I);
    Bars.push_back(object(
        {{"id", Sweep.id()},
         {"time", formatTime(Sweep.created_at())},
         {"day", formatLocalTime(Sweep.created_at(), "%m-%d")},
         {"state", spell(Sweep.state())},
         {"count", Sweep.totals().finding()},
         {"percent", (uint64_t{100} * Sweep.totals().finding() + Highest - 1) /
                         Highest}}));
  }
  return Bars;
}

std::string standalonePage(const v1::SweepReport &Report) {
  Value Examples;
  for (const v1::Group &Group : Report.groups() | std::views::take(MaxGroups)) {
    const v1::Sighting &Seen = Group.example();
    Value Example = findingView(Seen, makeSafe(Seen.job().request()));
    Example.set("is-gone", isGone(Group));
    Examples.push_back(Example);
  }
  return page("file", object({{"title", headline(Report)},
                              {"sweep", sweepView(Report)},
                              {"examples", Examples}}));
}

} // namespace passblame::web
