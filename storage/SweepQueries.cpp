#include "storage/SweepQueries.h"

#include "storage/sql/Baselines.h"
#include "storage/sql/Pager.h"
#include "storage/sql/Selection.h"
#include "storage/sql/SweepRows.h"
#include "support/Findings.h"
#include "support/text/EnumNames.h"

#include <fmt/format.h>

namespace passblame {

/// The first condition lets SQLite use the index entries_by_verdict.
static constexpr const char *IsUnchecked =
    "entries.verdict != 'clean' AND entries.verdict IN "
    "('invalid-input', 'inconclusive', 'usage-error', 'skipped')";
static constexpr const char *FirstLineOfReason =
    "rtrim(substr(reason, 1, instr(reason || char(10), char(10)) - 1), ':')";

static void addOmissions(Session &Sql, const std::string &Scope,
                         v1::SweepReport &Report) {
  Query Rows(
      Sql,
      fmt::format("SELECT verdict, {} AS why, count(*) AS count, min(path) AS "
                  "path FROM entries WHERE {} AND {} GROUP BY verdict, why "
                  "ORDER BY count DESC, verdict, why LIMIT 100",
                  FirstLineOfReason, IsUnchecked, Scope));
  while (Rows.executeStep()) {
    v1::Omission &Omission = *Report.add_omissions();
    Omission.set_verdict(named<v1::Verdict>(Rows.text("verdict")));
    Omission.set_reason(Rows.text("why"));
    Omission.set_count(Rows.number("count"));
    Omission.set_path(Rows.text("path"));
  }
}

static void addCoverage(Session &Sql, const std::string &Scope,
                        v1::SweepReport &Report) {
  Query Rows(Sql,
             "SELECT coverage, reason, count(DISTINCT position) AS inputs "
             "FROM entries WHERE verdict IN ('clean', 'finding') AND " +
                 Scope +
                 " GROUP BY coverage, reason ORDER BY inputs DESC LIMIT 100");
  while (Rows.executeStep()) {
    v1::Covered &Covered = *Report.add_covered();
    Covered.set_coverage(named<v1::Coverage>(Rows.text("coverage")));
    Covered.set_reason(Rows.text("reason"));
    Covered.set_inputs(Rows.number("inputs"));
  }
}

absl::StatusOr<v1::Sweep> getSweep(Database &Db, const std::string &Name) {
  return Db.read([&](Session &Sql) -> absl::StatusOr<v1::Sweep> {
    ASSIGN_OR_RETURN(int64_t Number, findSweep(Sql, Name));
    return readSweep(Db, Sql, Number);
  });
}

absl::StatusOr<v1::SweepReport> describeSweep(Database &Db,
                                              const v1::SweepQuery &Wanted) {
  return Db.read([&](Session &Sql) -> absl::StatusOr<v1::SweepReport> {
    ASSIGN_OR_RETURN(int64_t Number, findSweep(Sql, Wanted.sweep()));
    v1::SweepReport Report;
    *Report.mutable_sweep() = readSweep(Db, Sql, Number);
    if (Wanted.has_shard())
      Report.set_shard(Wanted.shard());
    std::optional<uint32_t> Shard = shardOf(Report);
    *Report.mutable_totals() =
        Shard ? countEntries(Sql, Number, Shard) : Report.sweep().totals();
    addOmissions(Sql, inScope(Number, Shard), Report);
    if (Report.sweep().has_build())
      addCoverage(Sql, inScope(Number, Shard), Report);
    RETURN_IF_ERROR(addGroups(Sql, Number, Wanted, Report));
    if (Wanted.baseline().empty())
      return Report;

    absl::StatusOr<int64_t> Baseline =
        findSweep(Sql, Wanted.baseline(), Number);
    // The first sweep of a name has none before it.
    if (absl::IsNotFound(Baseline.status()) &&
        Wanted.baseline() == Report.sweep().name())
      return Report;
    RETURN_IF_ERROR(Baseline.status());
    *Report.mutable_baseline() = readSweep(Db, Sql, *Baseline);
    RETURN_IF_ERROR(
        compareWithBaseline(Sql, *Baseline, Number, Wanted, Report));
    return Report;
  });
}

absl::StatusOr<v1::SweepList>
listSweeps(Database &Db, const v1::Page &Page, const std::string &Plan,
           const std::optional<std::string> &Name) {
  ASSIGN_OR_RETURN(Pager Paging, Pager::of(Page, Pager::BelowNumber));
  return Db.read([&](Session &Sql) {
    Query Rows(Sql,
               "SELECT number FROM sweeps WHERE number < ?1 AND NOT removed "
               "AND ?2 IN ('', plan) AND (?3 IS NULL OR name = ?3) "
               "ORDER BY number DESC",
               Paging.start(), Plan, Name);
    v1::SweepList List;
    while (Paging.next(Rows, List.sweeps()))
      *List.add_sweeps() = readSweep(Db, Sql, Rows.number("number"));
    List.set_next_page_token(Paging.nextToken());
    return List;
  });
}

absl::StatusOr<std::vector<LatestSweep>> findLatestSweeps(Database &Db,
                                                          int Max) {
  return Db.read([&](Session &Sql) {
    Query Rows(Sql, R"sql(
      WITH names AS (
        SELECT max(number) AS latest, count(*) > 1 AND name != '' AS repeats
        FROM sweeps WHERE NOT removed GROUP BY name)
      SELECT id, repeats FROM sweeps JOIN (
        SELECT *, row_number() OVER (PARTITION BY repeats ORDER BY latest DESC)
          AS place FROM names) ON number = latest
      WHERE place <= ? ORDER BY repeats DESC, latest DESC)sql",
               Max);
    std::vector<LatestSweep> All;
    while (Rows.executeStep())
      All.push_back({Rows.text("id"), Rows.number("repeats") != 0});
    return All;
  });
}

static std::string selectEntries() {
  return fmt::format("SELECT position, variant, entries.path AS entry_path, "
                     "command, entries.verdict AS entry_verdict, reason, "
                     "subject, coverage, entries.key AS entry_key, {} "
                     "FROM entries LEFT JOIN jobs ON entries.job = jobs.number "
                     "LEFT JOIN results ON result = results.id",
                     JobColumns);
}

static v1::Entry readEntry(Query &Row) {
  v1::Entry Entry;
  Entry.set_position(Row.number("position"));
  Entry.set_path(Row.text("entry_path"));
  Entry.set_command(Row.text("command"));
  Entry.set_verdict(named<v1::Verdict>(Row.text("entry_verdict")));
  Entry.set_reason(Row.text("reason"));
  Entry.set_subject(Row.text("subject"));
  Entry.set_key(Row.text("entry_key"));
  Entry.set_coverage(named<v1::Coverage>(Row.text("coverage")));
  if (!Row.isColumnNull("job_id"))
    *Entry.mutable_job() = readJob(Row);
  return Entry;
}

static v1::EntryList readEntries(Query &Rows, Pager &Paging) {
  v1::EntryList List;
  while (Paging.next(Rows, List.entries()))
    *List.add_entries() = readEntry(Rows);
  List.set_next_page_token(Paging.nextToken());
  return List;
}

absl::StatusOr<v1::EntryList> listEntries(Database &Db, const v1::Page &Page,
                                          const std::string &Sweep,
                                          std::optional<uint32_t> Shard) {
  ASSIGN_OR_RETURN(Pager Paging, Pager::of(Page, Pager::FromPosition));
  return Db.read([&](Session &Sql) -> absl::StatusOr<v1::EntryList> {
    ASSIGN_OR_RETURN(int64_t Number, findSweep(Sql, Sweep));
    Query Rows(
        Sql,
        fmt::format("{} WHERE {} AND position >= ? ORDER BY position, variant",
                    selectEntries(), inScope(Number, Shard)),
        Paging.start());
    return readEntries(Rows, Paging);
  });
}

absl::StatusOr<v1::EntryList> listUnchecked(Database &Db, const v1::Page &Page,
                                            const std::string &Sweep,
                                            const UncheckedFilter &Wanted) {
  ASSIGN_OR_RETURN(Pager Paging, Pager::of(Page, Pager::Offset));
  return Db.read([&](Session &Sql) -> absl::StatusOr<v1::EntryList> {
    ASSIGN_OR_RETURN(int64_t Number, findSweep(Sql, Sweep));
    Query Rows(
        Sql,
        fmt::format("{} WHERE entries.rowid IN (SELECT rowid FROM entries "
                    "INDEXED BY entries_by_verdict WHERE {} AND {} "
                    "AND ?1 IN ('', verdict) AND ?2 IN ('', {}) "
                    "AND instr(lower(path || char(10) || reason), lower(?3)) "
                    "ORDER BY position, variant LIMIT ?4 OFFSET ?5) "
                    "ORDER BY position, variant",
                    selectEntries(), inScope(Number, std::nullopt), IsUnchecked,
                    FirstLineOfReason),
        Wanted.Verdict ? spell(Wanted.Verdict) : "", Wanted.Reason, Wanted.Text,
        Paging.rowLimit(), Paging.start());
    return readEntries(Rows, Paging);
  });
}

} // namespace passblame
