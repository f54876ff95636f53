#include "storage/sql/Sightings.h"

#include "pipelines/blame/Symptom.h"
#include "proto/report.pb.h"
#include "storage/sql/FunctionNames.h"
#include "storage/sql/Tallies.h"
#include "support/text/EnumNames.h"

namespace passblame {

/// Returns the group's ID.
static std::string addGroup(Session &Sql, const Symptom &Seen, int64_t Time) {
  std::string Id = groupId(Seen);
  execute(Sql,
          "INSERT INTO groups (id, symptom, first_seen, last_seen) "
          "VALUES (?1, ?2, ?3, ?3) ON CONFLICT DO UPDATE SET "
          "first_seen = min(first_seen, ?3), last_seen = max(last_seen, ?3)",
          Id, Seen.Summary, Time);
  return Id;
}

static void addFinding(Session &Sql, const v1::Finding &Finding, int64_t Job,
                       const std::string &Target) {
  execute(Sql,
          "INSERT OR IGNORE INTO findings (id, job, kind, pass, pass_label, "
          "function, target) VALUES (?, ?, ?, ?, ?, ?, ?)",
          Finding.id(), Job, spell(Finding.kind()), Finding.pass(),
          Finding.pass_label(), Finding.function(), Target);
  addFunctionNames(Sql, Finding);
}

void indexFindings(Session &Sql, const std::string &JobId) {
  Query Job(Sql,
            "SELECT number, created_at, report FROM jobs JOIN results ON "
            "result = results.id WHERE jobs.id = ? AND verdict != 'clean'",
            JobId);
  v1::Report Report;
  if (Job.executeStep())
    Job.parse("report", Report);
  for (const v1::Finding &Finding : Report.findings()) {
    std::string Group =
        addGroup(Sql, Symptom(Finding), Job.number("created_at"));
    addFinding(Sql, Finding, Job.number("number"), Report.target());
    Query AddSighting(Sql, R"sql(
          INSERT OR IGNORE INTO sightings
          SELECT NULL, jobs.number, findings.number, ?,
            iif(pass = '', pass_label, pass),
            iif(pass IN ('', pass_label) OR pass_label = '', NULL, pass_label),
            kind, target, llvm, path, jobs.created_at, ?,
            printf('%012d%s %s %d', size, path, findings.id, jobs.number)
          FROM findings, jobs JOIN files ON module = sha256
          WHERE findings.id = ? AND jobs.id = ?)sql",
                      Group, Finding.losses(), Finding.id(), JobId);
    if (AddSighting.exec() > 0)
      tallySighting(Sql, Sql.getLastInsertRowid());
  }
  if (!Report.findings().empty())
    execute(Sql, "UPDATE labels SET has_findings = TRUE WHERE job = ?",
            Job.number("number"));
}

} // namespace passblame
