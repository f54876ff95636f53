#include "storage/SweepQueries.h"

#include "storage/sql/Baselines.h"
#include "storage/sql/Selection.h"
#include "storage/sql/SweepRows.h"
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
    v1::Omission &Left = *Report.add_omissions();
    Left.set_verdict(named<v1::Verdict>(Rows.text("verdict")));
    Left.set_reason(Rows.text("why"));
    Left.set_count(Rows.number("count"));
    Left.set_path(Rows.text("path"));
  }
}

absl::StatusOr<v1::Sweep> getSweep(Database &Db, const std::string &Name) {
  return Db.fetch([&](Session &Sql) -> absl::StatusOr<v1::Sweep> {
    ASSIGN_OR_RETURN(int64_t Number, findSweep(Sql, Name));
    return readSweep(Db, Sql, Number);
  });
}

absl::StatusOr<v1::SweepReport> describeSweep(Database &Db,
                                              const v1::SweepQuery &Asked) {
  return Db.fetch([&](Session &Sql) -> absl::StatusOr<v1::SweepReport> {
    ASSIGN_OR_RETURN(int64_t Number, findSweep(Sql, Asked.sweep()));
    v1::SweepReport Report;
    *Report.mutable_sweep() = readSweep(Db, Sql, Number);
    std::optional<uint32_t> Shard;
    if (Asked.has_shard())
      Report.set_shard(Shard.emplace(Asked.shard()));
    *Report.mutable_totals() =
        Shard ? countEntries(Sql, Number, Shard) : Report.sweep().totals();
    addOmissions(Sql, inScope(Number, Shard), Report);
    ASSIGN_OR_RETURN(std::vector<v1::Group> Groups,
                     Selection::ofSweep(Sql, Number, Shard).groups(Sql));
    Report.mutable_groups()->Assign(Groups.begin(), Groups.end());
    markKnown(Asked, Report);
    if (Asked.baseline().empty())
      return Report;

    absl::StatusOr<int64_t> Old = findSweep(Sql, Asked.baseline(), Number);
    // The first sweep of a name has none before it.
    if (absl::IsNotFound(Old.status()) &&
        Asked.baseline() == Report.sweep().name())
      return Report;
    RETURN_IF_ERROR(Old.status());
    *Report.mutable_baseline() = readSweep(Db, Sql, *Old);
    RETURN_IF_ERROR(compareWithBaseline(Sql, *Old, Number, Asked, Report));
    return Report;
  });
}

absl::StatusOr<v1::SweepList>
listSweeps(Database &Db, const v1::Page &Page, const std::string &Plan,
           const std::optional<std::string> &Name) {
  ASSIGN_OR_RETURN(int64_t Below, pageStart(Page, INT64_MAX));
  return Db.fetch([&](Session &Sql) -> absl::StatusOr<v1::SweepList> {
    Query Rows(Sql,
               "SELECT number FROM sweeps WHERE number < ?1 AND NOT removed "
               "AND ?2 IN ('', plan) AND (?3 IS NULL OR name = ?3) "
               "ORDER BY number DESC",
               Below, Plan, Name);
    v1::SweepList List;
    List.set_next_page_token(takePage(Rows, Page, [&] {
      return (*List.add_sweeps() = readSweep(Db, Sql, Rows.number("number")))
          .ByteSizeLong();
    }));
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
  if (!Row.isColumnNull("job_id"))
    *Entry.mutable_job() = readJob(Row);
  return Entry;
}

absl::StatusOr<v1::EntryList> listEntries(Database &Db, const v1::Page &Page,
                                          const std::string &Sweep,
                                          std::optional<uint32_t> Shard) {
  ASSIGN_OR_RETURN(int64_t From, pageStart(Page, 0));
  return Db.fetch([&](Session &Sql) -> absl::StatusOr<v1::EntryList> {
    ASSIGN_OR_RETURN(int64_t Number, findSweep(Sql, Sweep));
    Query Rows(
        Sql,
        fmt::format("SELECT position, variant, entries.path AS entry_path, "
                    "command, entries.verdict AS entry_verdict, reason, "
                    "subject, entries.key AS entry_key, {} FROM entries "
                    "LEFT JOIN jobs ON entries.job = jobs.number "
                    "LEFT JOIN results ON result = results.id "
                    "WHERE {} AND position >= ? ORDER BY position, variant",
                    JobColumns, inScope(Number, Shard)),
        From);
    v1::EntryList List;
    for (size_t Left = pageSize(Page), Bytes = 0; Rows.executeStep();) {
      if (Rows.number("variant") == 0 &&
          (Left-- == 0 || Bytes > MaxPageBytes)) {
        List.set_next_page_token(Rows.text("position"));
        break;
      }
      Bytes += (*List.add_entries() = readEntry(Rows)).ByteSizeLong();
    }
    return List;
  });
}

} // namespace passblame
