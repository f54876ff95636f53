#include "server/web/Overview.h"

#include "server/SweepVerdict.h"
#include "server/web/Views.h"
#include "storage/Groups.h"
#include "storage/Queries.h"
#include "support/text/SweepPhrases.h"
#include "support/text/Views.h"

namespace passblame::web {

absl::StatusOr<v1::SweepReport>
judgeAsAsked(Database &Db, const std::string &Sweep, const Parameters &Params) {
  v1::SweepQuery Query;
  Query.set_sweep(Sweep);
  Query.set_only_new(Params.contains("known"));
  std::string Known = parameter(Params, "known");
  for (std::string_view Group : split(Known, ","))
    Query.add_known(std::string(trimmed(Group)));
  Query.set_baseline(parameter(Params, "baseline"));
  if (Query.baseline() == "none") {
    Query.clear_baseline();
  } else if (Query.baseline().empty()) {
    ASSIGN_OR_RETURN(v1::Sweep Own, getSweep(Db, Sweep));
    Query.set_baseline(Own.name());
  }
  return judgeSweep(Db, Query);
}

static bool isRunning(const v1::SweepReport &Report) {
  return Report.sweep().state() == v1::SWEEP_STATE_RUNNING;
}

/// Whether the sweep says nothing on its inputs as a whole.
static bool isBroken(const v1::SweepReport &Report) {
  return !Report.error().empty() && !isRunning(Report);
}

static const char *standing(const v1::SweepReport &Report) {
  if (isRunning(Report))
    return "running";
  if (isBroken(Report))
    return "broken";
  return Report.gate() == v1::VERDICT_CLEAN ? "passes" : "fails";
}

/// Returns a bar for each sweep. \p Sweeps has the newest first.
static Value trendView(const v1::SweepList &Sweeps) {
  uint64_t Highest = 1;
  for (const v1::Sweep &Sweep : Sweeps.sweeps())
    Highest = std::max<uint64_t>(Highest, Sweep.totals().finding());
  Value Bars;
  for (int I = Sweeps.sweeps_size() - 1; I >= 0; --I) {
    const v1::Sweep &Sweep = Sweeps.sweeps(I);
    uint64_t Count = Sweep.totals().finding();
    Bars.append(object({{"id", Sweep.id()},
                        {"time", formatTime(Sweep.created_at())},
                        {"day", formatLocalTime(Sweep.created_at(), "%m-%d")},
                        {"state", describeState(Sweep)},
                        {"is-whole", hasWholeResult(Sweep)},
                        {"count", Count},
                        {"percent", (100 * Count + Highest - 1) / Highest}}));
  }
  return Bars;
}

/// A night that did not even start shows only in the age of the one before.
static std::string describeAge(const v1::Sweep &Sweep) {
  constexpr int64_t Hour = 3600, Day = 24 * Hour;
  int64_t Seconds = std::time(nullptr) - Sweep.created_at().seconds();
  if (Seconds < Hour)
    return "";
  return (Seconds < 2 * Day ? count(Seconds / Hour, "hour", "hours")
                            : count(Seconds / Day, "day", "days")) +
         " ago";
}

/// Says more than the headline does.
static std::string describeError(const v1::SweepReport &Report) {
  if (!headline(Report).starts_with(Report.error()))
    return Report.error();
  if (Report.error().empty() || Report.omissions().empty())
    return "";
  return Report.omissions(0).path() + ": " + Report.omissions(0).reason();
}

static absl::StatusOr<Value> latestView(Database &Db,
                                        const v1::SweepReport &Report) {
  constexpr int MaxSweeps = 30, MaxGroups = 10;
  const v1::Sweep &Sweep = Report.sweep();
  v1::Page Few;
  Few.set_size(MaxSweeps);
  v1::SweepList Series;
  if (!Sweep.name().empty()) {
    ASSIGN_OR_RETURN(Series, listSweeps(Db, Few, "", Sweep.name()));
  }
  Value New = groupRows(Report, MaxGroups, /*OnlyFailing=*/true);
  return object({{"about", sweepRow(Sweep)},
                 {"result", standing(Report)},
                 {"headline", headline(Report)},
                 {"error", describeError(Report)},
                 {"age", describeAge(Sweep)},
                 {"has-groups", New.isTrue()},
                 {"groups", New},
                 {"has-more", Report.groups_size() > MaxGroups &&
                                  Report.groups(MaxGroups).fails()},
                 {"has-trend", Series.sweeps_size() > 1},
                 {"nights", trendView(Series)}});
}

/// Those that are broken come first. Then come the names that repeat, and then
/// the others, each with the failing ones first.
static absl::StatusOr<std::vector<v1::SweepReport>>
judgeLatest(Database &Db, const Parameters &Params) {
  constexpr int MaxNames = 20;
  std::vector<LatestSweep> Latest{{parameter(Params, "sweep")}};
  if (Latest[0].Id.empty()) {
    ASSIGN_OR_RETURN(Latest, findLatestSweeps(Db, MaxNames));
  }
  std::multimap<std::tuple<bool, bool, bool>, v1::SweepReport, std::greater<>>
      ByRank;
  for (const auto &[Id, Repeats] : Latest) {
    ASSIGN_OR_RETURN(v1::SweepReport Report, judgeAsAsked(Db, Id, Params));
    std::tuple Rank{isBroken(Report), Repeats,
                    Report.gate() != v1::VERDICT_CLEAN};
    ByRank.emplace(Rank, std::move(Report));
  }
  std::vector<v1::SweepReport> Reports;
  Reports.reserve(ByRank.size());
  for (auto &[Rank, Report] : ByRank)
    Reports.push_back(std::move(Report));
  return Reports;
}

absl::StatusOr<Value> overviewView(Database &Db, const Parameters &Params) {
  constexpr int MaxPasses = 15;
  v1::Page Few;
  Few.set_size(MaxPasses);
  ASSIGN_OR_RETURN(v1::PassRanking Ranking, rankPasses(Db, Few, {}));
  ASSIGN_OR_RETURN(Queue Open, readQueue(Db));
  Few.set_size(1);
  ASSIGN_OR_RETURN(v1::JobList Jobs, listJobs(Db, Few));
  ASSIGN_OR_RETURN(std::vector<v1::SweepReport> Reports,
                   judgeLatest(Db, Params));
  Value Latest;
  for (const v1::SweepReport &Report : Reports) {
    ASSIGN_OR_RETURN(Value View, latestView(Db, Report));
    Latest.append(View);
  }
  bool IsBusy = Open.Waiting || !Open.Running.jobs().empty() ||
                std::ranges::any_of(Reports, isRunning);
  return object({{"title", "Overview"},
                 {"reloads", IsBusy ? ReloadWhileBusy : ReloadWhileIdle},
                 {"is-empty", Jobs.jobs().empty() && Reports.empty()},
                 {"has-sweeps", !Reports.empty()},
                 {"latest", Latest},
                 {"has-passes", !Ranking.passes().empty()},
                 {"passes", list(Ranking.passes(), passRow)},
                 {"waiting", Open.Waiting},
                 {"at-work", Open.Running.jobs_size()},
                 {"jobs", list(Open.Running.jobs(), jobRow)}});
}

} // namespace passblame::web
