#include "storage/Baselines.h"

#include "proto/Kinds.h"
#include "proto/text/Strings.h"
#include "storage/Regressions.h"
#include "storage/Selection.h"

#include <algorithm>

namespace passblame {

/// Whether all that showed \p Group in \p Old has run clean in \p New. Another
/// LLVM speaks for the old one only if it has taken its place.
static bool isFixed(Session &Sql, const std::string &Group, int64_t Old,
                    int64_t New) {
  return !Query(Sql, R"sql(
    WITH runs AS NOT MATERIALIZED (
      SELECT sweep, subject, verdict, job, llvm
      FROM entries JOIN jobs ON job = number)
    SELECT 1 FROM runs AS was
    WHERE sweep = ?2 AND verdict != 'clean' AND verdict = 'finding'
    AND EXISTS (SELECT 1 FROM sightings WHERE job = was.job AND +grp = ?1)
    AND NOT EXISTS (
      SELECT 1 FROM runs AS now
      WHERE sweep = ?3 AND subject = was.subject AND verdict = 'clean'
      AND (llvm = was.llvm OR NOT EXISTS (
        SELECT 1 FROM runs WHERE subject = was.subject AND
          (sweep = ?3 AND llvm = was.llvm OR sweep = ?2 AND llvm = now.llvm))))
    )sql",
                Group, Old, New)
              .executeStep();
}

static Query sweepRow(Session &Sql, int64_t Number) {
  Query Row(Sql,
            "SELECT name, totals, accepted, excused FROM sweeps "
            "WHERE number = ?",
            Number);
  Row.executeStep();
  return Row;
}

/// The baseline, and for one of the sweep's own name the sweeps since. What
/// those have checked must not get lost just because they failed.
static std::vector<int64_t> earlierSweeps(Session &Sql, int64_t Old,
                                          int64_t New) {
  std::vector<int64_t> Numbers{Old};
  for (Query Since(Sql,
                   "SELECT number FROM sweeps WHERE name = ?1 AND name != '' "
                   "AND number > ?2 AND number < ?3 AND NOT accepted AND "
                   "name = (SELECT name FROM sweeps WHERE number = ?2)",
                   sweepRow(Sql, New).text("name"), Old, New);
       Since.executeStep();)
    Numbers.push_back(Since.number("number"));
  return Numbers;
}

void markKnown(const v1::SweepQuery &Asked, v1::SweepReport &Report) {
  for (v1::Group &Group : *Report.mutable_groups())
    if (std::ranges::count(Asked.known(), Group.id()))
      Group.set_known(true);
}

static void addRegressions(Session &Sql, int64_t Old, int64_t New,
                           const v1::SweepQuery &Asked,
                           v1::SweepReport &Report) {
  constexpr int MaxListed = 1000;
  Query Judged = sweepRow(Sql, New);
  bool AcceptsUnchecked =
      Asked.accept_unchecked() ||
      (Judged.number("accepted") &&
       Judged.text("name") == sweepRow(Sql, Old).text("name"));
  std::optional<uint32_t> Shard;
  if (Report.has_shard())
    Shard = Report.shard();

  auto &Groups = *Report.mutable_groups();
  for (v1::Regression &Each :
       findRegressions(Sql, earlierSweeps(Sql, Old, New), New, Shard)) {
    if (Each.group().empty()) {
      if (AcceptsUnchecked)
        continue;
      Report.set_no_longer_checked(Report.no_longer_checked() + 1);
    } else {
      auto Group = std::ranges::find(Groups, Each.group(), &v1::Group::id);
      if (Group == Groups.end() || Group->change() == v1::CHANGE_NEW)
        continue;
      Group->set_change(v1::CHANGE_SPREAD);
      if (Group->known())
        continue;
    }
    if (Report.regressions_size() < MaxListed)
      *Report.add_regressions() = std::move(Each);
  }
}

absl::Status compareWithBaseline(Session &Sql, int64_t Old, int64_t New,
                                 const v1::SweepQuery &Asked,
                                 v1::SweepReport &Report) {
  ASSIGN_OR_RETURN(std::vector<v1::Group> Before,
                   Selection::ofSweep(Sql, Old).groups(Sql));
  // What got past the gate as known is new again once it is not. A baseline
  // that is given by its ID or its distance is taken as it is.
  Query Baseline = sweepRow(Sql, Old);
  std::vector<std::string> Excused;
  if (Asked.baseline() == Baseline.text("name"))
    Excused = Baseline.list("excused");

  for (v1::Group &Group : *Report.mutable_groups()) {
    bool IsOld = std::erase_if(
        Before, [&](const v1::Group &Was) { return Was.id() == Group.id(); });
    Group.set_change(IsOld && !std::ranges::count(Excused, Group.id())
                         ? v1::CHANGE_UNCHANGED
                         : v1::CHANGE_NEW);
  }
  addRegressions(Sql, Old, New, Asked, Report);
  // What one shard lacks, another may well have.
  if (Report.has_shard())
    return absl::OkStatus();
  for (v1::Group &Gone : Before) {
    Gone.set_change(isFixed(Sql, Gone.id(), Old, New) ? v1::CHANGE_FIXED
                                                      : v1::CHANGE_UNCONFIRMED);
    *Report.add_groups() = std::move(Gone);
  }
  markKnown(Asked, Report);
  return absl::OkStatus();
}

absl::Status acceptIfItPasses(Session &Sql, int64_t Sweep,
                              const v1::SweepQuery &Asked) {
  Query Row = sweepRow(Sql, Sweep);
  v1::Totals Sums;
  Row.parse("totals", Sums);
  v1::SweepQuery Gate = Asked;
  Gate.set_baseline(Row.text("name"));
  if (Gate.baseline().empty() || Row.number("accepted") ||
      Sums.clean() + Sums.finding() == 0 || Sums.usage_error())
    return absl::OkStatus();

  v1::SweepReport Report;
  if (Query Last(Sql,
                 "SELECT number FROM sweeps WHERE name = ? AND accepted AND "
                 "number < ? ORDER BY number DESC",
                 Gate.baseline(), Sweep);
      Last.executeStep()) {
    ASSIGN_OR_RETURN(std::vector<v1::Group> Groups,
                     Selection::ofSweep(Sql, Sweep).groups(Sql));
    Report.mutable_groups()->Assign(Groups.begin(), Groups.end());
    markKnown(Gate, Report);
    RETURN_IF_ERROR(
        compareWithBaseline(Sql, Last.number("number"), Sweep, Gate, Report));
  }
  std::vector<std::string> Excused;
  for (const v1::Group &Group : Report.groups()) {
    if (isRegression(Group) && !Group.known())
      return absl::OkStatus();
    if (isRegression(Group))
      Excused.push_back(Group.id());
  }
  if (!Report.no_longer_checked())
    Query(Sql,
          "UPDATE sweeps SET accepted = TRUE, excused = ? WHERE number = ?",
          join(Excused, ","), Sweep)
        .exec();
  return absl::OkStatus();
}

} // namespace passblame
