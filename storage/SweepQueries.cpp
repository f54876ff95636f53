#include "storage/SweepQueries.h"

#include "storage/sql/Baselines.h"
#include "storage/sql/Pager.h"
#include "storage/sql/Selection.h"
#include "storage/sql/SweepRows.h"
#include "support/Findings.h"
#include "support/text/EnumNames.h"

#include <fmt/format.h>

namespace passblame {

static void addOmissions(Session &Sql, const std::string &Scope,
                         v1::SweepReport &Report) {
  Query Rows(
      Sql, "SELECT verdict, rtrim(substr(reason, 1, instr(reason || char(10), "
           "char(10)) - 1), ':') AS why, count(*) AS count, min(path) AS path "
           "FROM entries WHERE verdict != 'clean' AND verdict IN "
           "('invalid-input', 'inconclusive', 'usage-error', 'skipped') AND " +
               Scope +
               " GROUP BY verdict, why "
               "ORDER BY count DESC, verdict, why LIMIT 100");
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

absl::StatusOr<v1::EntryList> listEntries(Database &Db, const v1::Page &Page,
                                          const std::string &Sweep,
                                          std::optional<uint32_t> Shard) {
  ASSIGN_OR_RETURN(Pager Paging, Pager::of(Page, Pager::FromPosition));
  return Db.read([&](Session &Sql) -> absl::StatusOr<v1::EntryList> {
    ASSIGN_OR_RETURN(int64_t Number, findSweep(Sql, Sweep));
    Query Rows(
        Sql,
        fmt::format(
            "SELECT position, variant, entries.path AS entry_path, "
            "command, entries.verdict AS entry_verdict, reason, "
            "subject, coverage, entries.key AS entry_key, {} FROM entries "
            "LEFT JOIN jobs ON entries.job = jobs.number "
            "LEFT JOIN results ON result = results.id "
            "WHERE {} AND position >= ? ORDER BY position, variant",
            JobColumns, inScope(Number, Shard)),
        Paging.start());
    v1::EntryList List;
    while (Paging.next(Rows, List.entries()))
      *List.add_entries() = readEntry(Rows);
    List.set_next_page_token(Paging.nextToken());
    return List;
  });
}

} // namespace passblame
