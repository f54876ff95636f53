#include "storage/Queries.h"

#include "proto/Names.h"
#include "storage/Sql.h"

#include <absl/strings/numbers.h>
#include <fmt/format.h>
#include <google/protobuf/util/time_util.h>

namespace passblame {

using google::protobuf::util::TimeUtil;

static constexpr const char *JobColumns =
    "jobs.id AS job_id, state, request, no_cache, cached, created_at, "
    "finished_at, report";

// Each selection starts with the `number` and `id` of what it lists.
static std::string selectJobs() {
  return fmt::format("SELECT jobs.number, jobs.id, {} FROM jobs "
                     "LEFT JOIN results ON result = results.id",
                     JobColumns);
}

static std::string selectFindings() {
  return fmt::format("SELECT findings.number, findings.id, {} FROM findings "
                     "JOIN jobs ON job = jobs.number "
                     "JOIN results ON result = results.id",
                     JobColumns);
}

static v1::Job readJob(Query &Row) {
  static const auto States = spellings<v1::JobState>();
  v1::Job Job;
  Job.set_id(Row.getColumn("job_id").getString());
  Job.set_state(States.at(Row.getColumn("state").getString()));
  Job.set_no_cache(Row.getColumn("no_cache").getInt());
  Row.parse("request", *Job.mutable_request());
  *Job.mutable_created_at() =
      TimeUtil::MicrosecondsToTimestamp(Row.getColumn("created_at").getInt64());
  if (Row.isColumnNull("report"))
    return Job;

  *Job.mutable_finished_at() = TimeUtil::MicrosecondsToTimestamp(
      Row.getColumn("finished_at").getInt64());
  // A result is shared, so what is particular to a job is not in it.
  v1::Report &Report = *Job.mutable_report();
  Row.parse("report", Report);
  Report.set_job_id(Job.id());
  Report.set_path(Job.request().module().name());
  Report.set_llvm(Job.request().llvm());
  Report.set_cached(Row.getColumn("cached").getInt());
  return Job;
}

static v1::Sighting readSighting(Query &Row) {
  v1::Sighting Seen;
  *Seen.mutable_job() = readJob(Row);
  for (const v1::Finding &Finding : Seen.job().report().findings())
    if (Finding.id() == Row.getColumn("id").getString())
      *Seen.mutable_finding() = Finding;
  Seen.mutable_job()->mutable_report()->clear_findings();
  return Seen;
}

template <typename Message>
static absl::StatusOr<Message> get(Database &Db, const std::string &Select,
                                   const char *Noun, const std::string &Id,
                                   Message (*Read)(Query &)) {
  Message Found;
  RETURN_IF_ERROR(Db.read([&](SQLite::Database &Sql) {
    // IDs are hexadecimal, so all with this prefix sort below prefix + "g".
    Query Rows(Sql,
               fmt::format("{0} WHERE {1}s.id >= ?1 AND {1}s.id < ?1 || 'g' "
                           "LIMIT 2",
                           Select, Noun),
               Id);
    if (Id.empty() || !Rows.executeStep())
      return absl::NotFoundError(
          fmt::format("no {} has the ID '{}'", Noun, Id));
    Found = Read(Rows);
    std::string First = Rows.getColumn("id").getString();
    if (Rows.executeStep())
      return absl::InvalidArgumentError(
          fmt::format("the ID '{}' is ambiguous: it starts {} and {}", Id,
                      First, Rows.getColumn("id").getString()));
    return absl::OkStatus();
  }));
  return Found;
}

/// \p Add puts a row in the list.
template <typename List>
static absl::StatusOr<List> list(Database &Db, const std::string &Select,
                                 const char *Table, const v1::Page &Page,
                                 void (*Add)(List &, Query &)) {
  constexpr uint32_t DefaultSize = 50, MaxSize = 1000;
  // Well below the 4 MiB that a gRPC client accepts by default.
  constexpr size_t MaxBytes = size_t{1} << 20;
  int64_t Below = INT64_MAX;
  if (!Page.token().empty() && !absl::SimpleAtoi(Page.token(), &Below))
    return absl::InvalidArgumentError("'" + Page.token() +
                                      "' is not a page token");
  uint32_t Left = Page.size() ? std::min(Page.size(), MaxSize) : DefaultSize;

  List Found;
  RETURN_IF_ERROR(Db.read([&](SQLite::Database &Sql) {
    Query Rows(Sql,
               fmt::format("{0} WHERE {1}.number < ? ORDER BY {1}.number DESC",
                           Select, Table),
               Below);
    for (size_t Bytes = 0; Rows.executeStep(); --Left) {
      if (Left == 0 || Bytes > MaxBytes) {
        Found.set_next_page_token(std::to_string(Below));
        break;
      }
      Below = Rows.getColumn("number").getInt64();
      Bytes += Rows.getColumn("request").getBytes() +
               Rows.getColumn("report").getBytes();
      Add(Found, Rows);
    }
    return absl::OkStatus();
  }));
  return Found;
}

absl::StatusOr<v1::Job> getJob(Database &Db, const std::string &Id) {
  return get(Db, selectJobs(), "job", Id, readJob);
}

absl::StatusOr<v1::Sighting> getFinding(Database &Db, const std::string &Id) {
  return get(Db, selectFindings(), "finding", Id, readSighting);
}

absl::StatusOr<v1::JobList> listJobs(Database &Db, const v1::Page &Page) {
  return list<v1::JobList>(
      Db, selectJobs(), "jobs", Page,
      [](v1::JobList &List, Query &Row) { *List.add_jobs() = readJob(Row); });
}

absl::StatusOr<v1::FindingList> listFindings(Database &Db,
                                             const v1::Page &Page) {
  return list<v1::FindingList>(Db, selectFindings(), "findings", Page,
                               [](v1::FindingList &List, Query &Row) {
                                 *List.add_findings() = readSighting(Row);
                               });
}

} // namespace passblame
