#include "storage/Queries.h"

#include "storage/sql/Pager.h"
#include "storage/sql/Selection.h"
#include "support/Findings.h"

#include <fmt/format.h>

namespace passblame {

// Each SELECT starts with the `number` and `id` of what it lists.
static std::string selectJobs() {
  return fmt::format("SELECT jobs.number, jobs.id, {} FROM jobs "
                     "LEFT JOIN results ON result = results.id ",
                     JobColumns);
}

static std::string selectFindings(const char *Job = "findings.job") {
  return fmt::format("SELECT findings.number, findings.id, {} FROM findings "
                     "JOIN jobs ON jobs.number = {} "
                     "JOIN results ON result = results.id ",
                     JobColumns, Job);
}

static v1::Sighting readSighting(Query &Row) {
  v1::Sighting Seen;
  *Seen.mutable_job() = readJob(Row);
  for (const v1::Finding &Finding : Seen.job().report().findings())
    if (Finding.id() == Row.text("id"))
      *Seen.mutable_finding() = Finding;
  Seen.mutable_job()->mutable_report()->clear_findings();
  return Seen;
}

absl::StatusOr<v1::Sighting> readFinding(Session &Sql, const std::string &Id,
                                         std::optional<int64_t> Job) {
  ASSIGN_OR_RETURN(int64_t Number, findRow(Sql, "finding", Id));
  Query Row = queryRow(Sql,
                       selectFindings("coalesce(?, findings.job)") +
                           "WHERE findings.number = ?",
                       Job, Number);
  return readSighting(Row);
}

absl::StatusOr<v1::Job> getJob(Database &Db, const std::string &Id) {
  return Db.read([&](Session &Sql) -> absl::StatusOr<v1::Job> {
    ASSIGN_OR_RETURN(int64_t Number, findRow(Sql, "job", Id));
    Query Row = queryRow(Sql, selectJobs() + "WHERE jobs.number = ?", Number);
    return readJob(Row);
  });
}

absl::StatusOr<v1::Sighting> getFinding(Database &Db, const std::string &Id) {
  return Db.read([&](Session &Sql) { return readFinding(Sql, Id); });
}

absl::StatusOr<v1::JobList> listJobs(Database &Db, const v1::Page &Page) {
  ASSIGN_OR_RETURN(Pager Paging, Pager::of(Page, Pager::BelowNumber));
  return Db.read([&](Session &Sql) {
    Query Rows(Sql,
               selectJobs() + "WHERE jobs.number < ? ORDER BY jobs.number DESC",
               Paging.start());
    v1::JobList List;
    while (Paging.next(Rows, List.jobs())) {
      v1::Job &Job = *List.add_jobs() = readJob(Rows);
      for (int I = 0; I < Job.report().findings_size(); ++I)
        clearWholeDiffs(*Job.mutable_report()->mutable_findings(I));
    }
    List.set_next_page_token(Paging.nextToken());
    return List;
  });
}

absl::StatusOr<Queue> readQueue(Database &Db) {
  return Db.read([&](Session &Sql) {
    Queue Now;
    for (Query Open(Sql,
                    "SELECT owner, count(*) AS count FROM jobs WHERE result "
                    "IS NULL AND state = 'queued' GROUP BY owner");
         Open.executeStep();)
      if (Db.isAlive(Open.number("owner")))
        Now.Waiting += Open.number("count");
    for (Query Open(Sql,
                    fmt::format("SELECT owner, {} FROM jobs INDEXED BY "
                                "unfinished_jobs LEFT JOIN results ON FALSE "
                                "WHERE result IS NULL AND state = 'running'",
                                JobColumns));
         Open.executeStep();)
      if (Db.isAlive(Open.number("owner")))
        *Now.Running.add_jobs() = readJob(Open);
    return Now;
  });
}

absl::StatusOr<v1::FindingList> listFindings(Database &Db, const v1::Page &Page,
                                             const v1::Filter &Wanted) {
  ASSIGN_OR_RETURN(Pager Paging, Pager::of(Page, Pager::BelowNumber));
  return Db.read([&](Session &Sql) -> absl::StatusOr<v1::FindingList> {
    ASSIGN_OR_RETURN(Selection Chosen, Selection::of(Sql, Wanted));
    Query Rows = Chosen.query(
        Sql, fmt::format("{} WHERE findings.number IN (SELECT DISTINCT finding "
                         "FROM seen WHERE finding < {} ORDER BY finding DESC "
                         "LIMIT {}) ORDER BY findings.number DESC",
                         selectFindings(), Paging.start(), Paging.rowLimit()));
    v1::FindingList List;
    while (Paging.next(Rows, List.findings())) {
      v1::Sighting &Seen = *List.add_findings() = readSighting(Rows);
      clearWholeDiffs(*Seen.mutable_finding());
    }
    List.set_next_page_token(Paging.nextToken());
    return List;
  });
}

} // namespace passblame
