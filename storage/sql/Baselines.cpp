#include "storage/sql/Baselines.h"

#include "storage/sql/InputHistory.h"
#include "storage/sql/Selection.h"
#include "support/Findings.h"

#include <algorithm>
#include <set>

namespace passblame {

/// Whether every entry that showed \p Group in \p Old has run clean in \p New.
/// A run on another LLVM counts only if that LLVM has replaced the old one.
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
  return queryRow(
      Sql,
      "SELECT name, definition, totals, accepted FROM sweeps WHERE number = ?",
      Number);
}

/// Returns the sweeps to compare \p New with. A baseline that is given by its
/// ID or its distance is the only one. A name also brings in the older accepted
/// sweeps, for inputs that the last one left out. If \p New has that name too,
/// it also brings in the sweeps that failed their gate.
static EarlierSweeps findEarlierSweeps(Session &Sql, int64_t Old, int64_t New,
                                       const v1::SweepQuery &Wanted) {
  std::string Name = sweepRow(Sql, Old).text("name");
  if (Wanted.baseline() != Name)
    return {{{Old, /*IsAccepted=*/true}}};
  bool IsOwn = sweepRow(Sql, New).text("name") == Name;
  EarlierSweeps Before{.IgnoresExcused = true};
  for (Query Rows(Sql,
                  "SELECT number, accepted FROM sweeps WHERE name = ?1 AND "
                  "iif(?2, number < ?3, accepted) ORDER BY number DESC",
                  Name, IsOwn, New);
       Rows.executeStep();)
    Before.Sweeps.push_back(
        {Rows.number("number"), Rows.number("accepted") != 0});
  return Before;
}

static void addGroup(v1::Group Group, const v1::SweepQuery &Wanted,
                     v1::SweepReport &Report) {
  if (std::ranges::any_of(Wanted.known(), [&](const std::string &Start) {
        return !Start.empty() && Group.id().starts_with(Start);
      }))
    Group.set_known(true);
  *Report.add_groups() = std::move(Group);
}

absl::Status addGroups(Session &Sql, int64_t Sweep,
                       const v1::SweepQuery &Wanted, v1::SweepReport &Report) {
  // A known group need not be stored, but the start of an ID has to be unique.
  for (const std::string &Start : Wanted.known())
    if (absl::Status Found = findRow(Sql, "group", Start).status();
        !absl::IsNotFound(Found))
      RETURN_IF_ERROR(Found);
  ASSIGN_OR_RETURN(std::vector<v1::Group> Groups,
                   Selection::ofSweep(Sql, Sweep, shardOf(Report)).groups(Sql));
  for (v1::Group &Group : Groups)
    addGroup(std::move(Group), Wanted, Report);
  return absl::OkStatus();
}

/// Says how each group of \p Report has changed. Returns those that are not
/// new.
static std::set<std::string> setChanges(Session &Sql, int64_t Old,
                                        const EarlierSweeps &Before,
                                        const std::vector<EntryChange> &Entries,
                                        v1::SweepReport &Report) {
  std::set<std::string> Present, Spread;
  for (Query Rows(Sql,
                  "SELECT DISTINCT grp FROM entries JOIN sightings USING (job) "
                  "WHERE sweep = ? AND verdict != 'clean' AND "
                  "NOT (? AND instr(excused, grp))",
                  Old, Before.IgnoresExcused);
       Rows.executeStep();)
    Present.insert(Rows.text("grp"));
  for (const EntryChange &Each : Entries) {
    if (Each.Change == EntryChange::Same)
      Present.insert(Each.Entry.group());
    else if (Each.Change == EntryChange::Worse)
      Spread.insert(Each.Entry.group());
  }
  for (v1::Group &Group : *Report.mutable_groups()) {
    if (!Present.contains(Group.id()))
      Group.set_change(v1::CHANGE_NEW);
    else if (Spread.contains(Group.id()))
      Group.set_change(v1::CHANGE_SPREAD);
    else
      Group.set_change(v1::CHANGE_UNCHANGED);
  }
  return Present;
}

/// Says how each group of \p Report has changed, and lists the regressions.
/// Returns the findings that pass only because their groups are known.
static std::vector<EntryChange> judgeEntries(Session &Sql, int64_t Old,
                                             int64_t New,
                                             const v1::SweepQuery &Wanted,
                                             v1::SweepReport &Report) {
  EarlierSweeps Before = findEarlierSweeps(Sql, Old, New, Wanted);
  std::vector<EntryChange> Entries =
      compareEntries(Sql, Before, New, shardOf(Report));
  std::set<std::string> Present = setChanges(Sql, Old, Before, Entries, Report);
  std::set<std::string> Known;
  for (const v1::Group &Group : Report.groups())
    if (Group.known())
      Known.insert(Group.id());

  Query Judged = sweepRow(Sql, New);
  bool AcceptsUnchecked =
      Wanted.accept_unchecked() ||
      (Judged.number("accepted") && Judged.text("name") == Wanted.baseline());
  std::vector<EntryChange> Excused;
  for (const EntryChange &Each : Entries) {
    const std::string &Group = Each.Entry.group();
    bool IsUnchecked = Group.empty();
    bool IsWorse = Each.Change == EntryChange::Worse;
    bool IsNewGroup = !IsUnchecked && !Present.contains(Group);
    if (Known.contains(Group)) {
      if (IsWorse || IsNewGroup)
        Excused.push_back(Each);
      continue;
    }
    if (!IsWorse || IsNewGroup || (IsUnchecked && AcceptsUnchecked))
      continue;
    if (IsUnchecked)
      Report.set_no_longer_checked(Report.no_longer_checked() + 1);
    if (Report.regressions_size() < MaxRegressions)
      *Report.add_regressions() = Each.Entry;
  }
  return Excused;
}

absl::Status compareWithBaseline(Session &Sql, int64_t Old, int64_t New,
                                 const v1::SweepQuery &Wanted,
                                 v1::SweepReport &Report) {
  judgeEntries(Sql, Old, New, Wanted, Report);
  // A group that one shard lacks may be in another, so it is not called gone.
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
    addGroup(std::move(Was), Wanted, Report);
  }
  return absl::OkStatus();
}

absl::Status acceptIfItPasses(Session &Sql, int64_t Sweep,
                              const v1::SweepQuery &Wanted) {
  Query Row = sweepRow(Sql, Sweep);
  v1::Totals Totals;
  Row.parse("totals", Totals);
  v1::Sweep Planned;
  Row.parse("definition", Planned);
  v1::SweepQuery Gate = Wanted;
  Gate.set_baseline(Row.text("name"));
  if (Gate.baseline().empty() || Row.number("accepted") ||
      Totals.clean() + Totals.finding() == 0 || Totals.usage_error() ||
      !isWhole(Planned.build()))
    return absl::OkStatus();

  v1::SweepReport Report;
  std::vector<EntryChange> Excused;
  Query Last(Sql,
             "SELECT number FROM sweeps WHERE name = ? AND accepted AND "
             "number < ? ORDER BY number DESC",
             Gate.baseline(), Sweep);
  if (Last.executeStep()) {
    RETURN_IF_ERROR(addGroups(Sql, Sweep, Gate, Report));
    Excused = judgeEntries(Sql, Last.number("number"), Sweep, Gate, Report);
  }
  if (Report.no_longer_checked() ||
      std::ranges::any_of(Report.groups(), failsGate))
    return absl::OkStatus();

  execute(Sql, "UPDATE sweeps SET accepted = TRUE WHERE number = ?", Sweep);
  for (const EntryChange &Each : Excused)
    execute(Sql,
            "UPDATE entries SET excused = excused || ? || ',' "
            "WHERE sweep = ? AND position = ? AND variant = ?",
            Each.Entry.group(), Sweep, Each.Position, Each.Variant);
  return absl::OkStatus();
}

} // namespace passblame
