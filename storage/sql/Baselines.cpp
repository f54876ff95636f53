#include "storage/sql/Baselines.h"

#include "storage/sql/InputHistory.h"
#include "storage/sql/Selection.h"
#include "support/Findings.h"

#include <algorithm>
#include <set>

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
  Query Row(Sql, "SELECT name, totals, accepted FROM sweeps WHERE number = ?",
            Number);
  Row.executeStep();
  return Row;
}

/// A baseline that is given by its ID or its distance stands alone. A name also
/// remembers the inputs that its last accepted sweep has left out and, for a
/// sweep of its own, what the failed ones have checked.
static Past pastOf(Session &Sql, int64_t Old, int64_t New,
                   const v1::SweepQuery &Asked) {
  std::string Name = sweepRow(Sql, Old).text("name");
  if (Asked.baseline() != Name)
    return {{{Old, /*IsAccepted=*/true}}};
  bool IsOwn = sweepRow(Sql, New).text("name") == Name;
  Past Before{.HonoursExcuses = true};
  for (Query Rows(Sql,
                  "SELECT number, accepted FROM sweeps WHERE name = ?1 AND "
                  "iif(?2, number < ?3, accepted) ORDER BY number DESC",
                  Name, IsOwn, New);
       Rows.executeStep();)
    Before.Sweeps.push_back(
        {Rows.number("number"), Rows.number("accepted") != 0});
  return Before;
}

void markKnown(const v1::SweepQuery &Asked, v1::SweepReport &Report) {
  for (v1::Group &Group : *Report.mutable_groups())
    if (std::ranges::count(Asked.known(), Group.id()))
      Group.set_known(true);
}

/// Says how each group of \p Report has changed, and lists the regressions.
/// Returns the findings that pass only as their groups are known.
static std::vector<Standing> judgeEntries(Session &Sql, int64_t Old,
                                          int64_t New,
                                          const v1::SweepQuery &Asked,
                                          v1::SweepReport &Report) {
  Past Before = pastOf(Sql, Old, New, Asked);
  std::vector<Standing> Entries = compareEntries(
      Sql, Before, New,
      Report.has_shard() ? std::optional(Report.shard()) : std::nullopt);

  std::set<std::string> Present, Spread;
  for (Query Rows(Sql,
                  "SELECT DISTINCT grp FROM entries JOIN sightings USING (job) "
                  "WHERE sweep = ? AND verdict != 'clean' AND "
                  "NOT (? AND instr(excused, grp))",
                  Old, Before.HonoursExcuses);
       Rows.executeStep();)
    Present.insert(Rows.text("grp"));
  for (const Standing &Each : Entries)
    if (Each.Now != Standing::NewInput)
      (Each.Now == Standing::Same ? Present : Spread)
          .insert(Each.Entry.group());
  std::set<std::string> Known;
  for (v1::Group &Group : *Report.mutable_groups()) {
    Group.set_change(!Present.contains(Group.id()) ? v1::CHANGE_NEW
                     : Spread.contains(Group.id()) ? v1::CHANGE_SPREAD
                                                   : v1::CHANGE_UNCHANGED);
    if (Group.known())
      Known.insert(Group.id());
  }

  Query Judged = sweepRow(Sql, New);
  bool AcceptsUnchecked =
      Asked.accept_unchecked() ||
      (Judged.number("accepted") && Judged.text("name") == Asked.baseline());
  std::vector<Standing> Excused;
  for (const Standing &Each : Entries) {
    const std::string &Group = Each.Entry.group();
    bool IsWorse = Each.Now == Standing::Worse;
    bool IsNewGroup = !Group.empty() && !Present.contains(Group);
    if (Known.contains(Group) && (IsWorse || IsNewGroup))
      Excused.push_back(Each);
    if (!IsWorse || IsNewGroup || Known.contains(Group) ||
        (Group.empty() && AcceptsUnchecked))
      continue;
    if (Group.empty())
      Report.set_no_longer_checked(Report.no_longer_checked() + 1);
    if (Report.regressions_size() < MaxRegressions)
      *Report.add_regressions() = Each.Entry;
  }
  return Excused;
}

absl::Status compareWithBaseline(Session &Sql, int64_t Old, int64_t New,
                                 const v1::SweepQuery &Asked,
                                 v1::SweepReport &Report) {
  judgeEntries(Sql, Old, New, Asked, Report);
  // What one shard lacks, another may well have.
  if (Report.has_shard())
    return absl::OkStatus();
  ASSIGN_OR_RETURN(std::vector<v1::Group> Gone,
                   Selection::ofSweep(Sql, Old).groups(Sql));
  std::erase_if(Gone, [&](const v1::Group &Was) {
    return std::ranges::count(Report.groups(), Was.id(), &v1::Group::id);
  });
  for (v1::Group &Was : Gone) {
    Was.set_change(isFixed(Sql, Was.id(), Old, New) ? v1::CHANGE_FIXED
                                                    : v1::CHANGE_UNCONFIRMED);
    *Report.add_groups() = std::move(Was);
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
  std::vector<Standing> Excused;
  if (Query Last(Sql,
                 "SELECT number FROM sweeps WHERE name = ? AND accepted AND "
                 "number < ? ORDER BY number DESC",
                 Gate.baseline(), Sweep);
      Last.executeStep()) {
    ASSIGN_OR_RETURN(std::vector<v1::Group> Groups,
                     Selection::ofSweep(Sql, Sweep).groups(Sql));
    Report.mutable_groups()->Assign(Groups.begin(), Groups.end());
    markKnown(Gate, Report);
    Excused = judgeEntries(Sql, Last.number("number"), Sweep, Gate, Report);
  }
  if (Report.no_longer_checked() ||
      std::ranges::any_of(Report.groups(), [](const v1::Group &Group) {
        return isRegression(Group) && !Group.known();
      }))
    return absl::OkStatus();

  Query(Sql, "UPDATE sweeps SET accepted = TRUE WHERE number = ?", Sweep)
      .exec();
  for (const Standing &Each : Excused)
    Query(Sql,
          "UPDATE entries SET excused = excused || ? || ',' "
          "WHERE sweep = ? AND position = ? AND variant = ?",
          Each.Entry.group(), Sweep, Each.Position, Each.Variant)
        .exec();
  return absl::OkStatus();
}

} // namespace passblame
