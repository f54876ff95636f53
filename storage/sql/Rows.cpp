#include "storage/sql/Rows.h"

#include "pipelines/blame/Symptom.h"
#include "support/text/EnumNames.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>

namespace passblame {

v1::Job readJob(Query &Row) {
  v1::Job Job;
  Job.set_id(Row.text("job_id"));
  Job.set_state(named<v1::JobState>(Row.text("state")));
  Job.set_submitter(Row.text("submitter"));
  Job.set_no_cache(Row.number("no_cache"));
  Row.parse("request", *Job.mutable_request());
  *Job.mutable_created_at() = Row.time("created_at");
  for (const std::string &Label : Row.list("labels", '\n')) {
    size_t Equals = Label.find('=');
    (*Job.mutable_labels())[Label.substr(0, Equals)] = Label.substr(Equals + 1);
  }
  if (Row.isColumnNull("report"))
    return Job;

  *Job.mutable_finished_at() = Row.time("finished_at");
  // Jobs share a stored report, so it lacks the fields that differ between
  // them.
  v1::Report &Report = *Job.mutable_report();
  Row.parse("report", Report);
  Report.set_job_id(Job.id());
  Report.set_path(Job.request().module().name());
  Report.set_llvm(Job.request().llvm());
  Report.set_cached(Row.number("cached"));
  for (v1::Finding &Finding : *Report.mutable_findings())
    Finding.set_group(groupId(Symptom(Finding)));
  return Job;
}

absl::StatusOr<int64_t> findRow(Session &Sql, const std::string &Noun,
                                const std::string &Id) {
  // IDs are hexadecimal, so all with this prefix sort below prefix + "g".
  Query Rows(Sql,
             fmt::format("SELECT number, id FROM {}s "
                         "WHERE id >= ?1 AND id < ?1 || 'g' LIMIT 2",
                         Noun),
             Id);
  if (Id.empty() || !Rows.executeStep())
    return absl::NotFoundError(fmt::format("no {} has the ID '{}'", Noun, Id));
  int64_t Number = Rows.number("number");
  std::string First = Rows.text("id");
  if (Rows.executeStep())
    return absl::InvalidArgumentError(
        fmt::format("the ID '{}' is ambiguous: it starts {} and {}", Id, First,
                    Rows.text("id")));
  return Number;
}

absl::StatusOr<int64_t> findSweep(Session &Sql, const std::string &Name,
                                  std::optional<int64_t> Judged) {
  std::pair<std::string, std::string> Parts = absl::StrSplit(Name, '~');
  uint32_t Back = 0;
  if (!Parts.second.empty() && !absl::SimpleAtoi(Parts.second, &Back))
    return absl::InvalidArgumentError("'" + Name +
                                      "' needs a number after the ~");
  // With a distance, the sweeps are counted as `passblame sweeps` lists them.
  bool IsBaseline = Judged && Parts.second.empty();
  Query Named(Sql,
              "SELECT number FROM sweeps WHERE name = ?1 AND name != '' AND "
              "(NOT ?2 OR accepted AND NOT EXISTS (SELECT 1 FROM "
              "sweeps AS judged WHERE judged.number = ?3 AND judged.name = ?1 "
              "AND judged.number <= sweeps.number)) "
              "ORDER BY number DESC LIMIT 1 OFFSET ?4",
              Parts.first, IsBaseline, Judged, Back);
  if (Named.executeStep())
    return Named.number("number");
  absl::StatusOr<int64_t> ById = findRow(Sql, "sweep", Name);
  if (!absl::IsNotFound(ById.status()))
    return ById;
  return absl::NotFoundError(
      fmt::format("no {}sweep has the name or ID '{}'; `passblame sweeps` "
                  "lists those stored here",
                  IsBaseline ? "earlier, complete " : "", Name));
}

} // namespace passblame
