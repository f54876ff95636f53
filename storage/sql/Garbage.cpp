#include "storage/sql/Garbage.h"

#include "storage/Files.h"
#include "storage/sql/SweepRows.h"
#include "support/Findings.h"

#include <map>

namespace passblame {

static std::vector<int64_t> numbers(Query Rows) {
  std::vector<int64_t> All;
  while (Rows.executeStep())
    All.push_back(Rows.getColumn(0).getInt64());
  return All;
}

std::set<int64_t> findBaselinesInUse(const Database &Db, Session &Sql) {
  std::set<int64_t> InUse;
  for (Query Shards(Sql, "SELECT owner, sweep, baseline FROM shards "
                         "WHERE state = 'running' AND baseline != ''");
       Shards.executeStep();)
    if (absl::StatusOr<int64_t> Baseline =
            findSweep(Sql, Shards.text("baseline"), Shards.number("sweep"));
        Baseline.ok() && Db.isAlive(Shards.number("owner")))
      InUse.insert(*Baseline);
  return InUse;
}

static std::vector<int64_t> findOldSweeps(const Database &Db, Session &Sql,
                                          const v1::Retention &Policy) {
  std::vector<int64_t> Old;
  std::map<std::string, uint32_t> Complete, Accepted;
  std::set<std::string> Running;
  std::set<int64_t> InUse = findBaselinesInUse(Db, Sql);
  for (int64_t Number : numbers({Sql, "SELECT number FROM sweeps WHERE NOT "
                                      "removed ORDER BY number DESC"})) {
    v1::Sweep Sweep = readSweep(Db, Sql, Number);
    if (Sweep.state() == v1::SWEEP_STATE_RUNNING) {
      Running.insert(Sweep.name());
      continue;
    }
    bool IsRecent = !Sweep.name().empty() &&
                    Sweep.state() == v1::SWEEP_STATE_COMPLETE &&
                    ++Complete[Sweep.name()] <= Policy.sweeps();
    // Without its baseline, a gate that has long been failing would pass again.
    bool IsBaseline = Sweep.accepted() && ++Accepted[Sweep.name()] == 1 &&
                      (Policy.sweeps() > 0 || Running.contains(Sweep.name()));
    if (!IsRecent && !IsBaseline && !InUse.contains(Number) &&
        Sweep.created_at() < Policy.since())
      Old.push_back(Number);
  }
  return Old;
}

/// A running shard holds jobs and files that it has not stored in entries yet.
static int64_t startOfRunningWork(const Database &Db, Session &Sql,
                                  int64_t Now) {
  int64_t Earliest = Now;
  for (Query Shards(
           Sql, "SELECT owner, started_at FROM shards WHERE state = 'running'");
       Shards.executeStep();)
    if (Db.isAlive(Shards.number("owner")))
      Earliest = std::min(Earliest, Shards.number("started_at"));
  return Earliest;
}

/// Returns the jobs to keep as examples. A sighting is valid until the same
/// request has run clean. Each group keeps its smallest valid sighting, and so
/// does each finding that has a reproducer. Of equal sizes, the newest wins.
static std::vector<int64_t> findExamples(Session &Sql) {
  // The bare column comes from the row of the min().
  return numbers({Sql, R"sql(
    WITH clean AS MATERIALIZED (
      SELECT module, request, max(finished_at) AS latest
      FROM jobs JOIN results ON result = results.id
      WHERE verdict = 'clean' AND module IN
        (SELECT module FROM sightings JOIN jobs ON job = jobs.number)
      GROUP BY module, request)
    SELECT job, min(printf('%012d%019d', size, (1 << 62) - finished_at))
    FROM sightings JOIN jobs ON job = jobs.number
    JOIN files ON jobs.module = sha256 LEFT JOIN clean USING (module, request)
    WHERE latest IS NULL OR latest <= finished_at
    GROUP BY grp, iif(finding IN (
      SELECT number FROM findings JOIN reproducers ON id = reproducers.finding
    ), finding, NULL))sql"});
}

OldRows findOldRows(const Database &Db, Session &Sql,
                    const v1::Retention &Policy) {
  OldRows Old{.Time = nowInMicroseconds()};
  Old.Sweeps = findOldSweeps(Db, Sql, Policy);
  int64_t Start = startOfRunningWork(Db, Sql, Old.Time);
  Old.FilesBefore = Start - FileGrace.count();
  Old.LastReproducer =
      Sql.execAndGet("SELECT max(rowid) FROM reproducers").getInt64();
  Old.Jobs = numbers(
      {Sql,
       "SELECT number FROM jobs WHERE finished_at < ? AND NOT EXISTS ("
       "SELECT 1 FROM entries JOIN sweeps ON sweep = sweeps.number "
       "WHERE job = jobs.number AND NOT removed AND "
       "sweep NOT IN (SELECT value FROM json_each(?))) ORDER BY number DESC",
       std::min(microseconds(Policy.since()), Start), Old.Sweeps});
  std::vector<int64_t> Examples = findExamples(Sql);
  std::ranges::sort(Examples);
  Old.ExamplesKept = std::erase_if(Old.Jobs, [&](int64_t Job) {
    return std::ranges::binary_search(Examples, Job);
  });
  return Old;
}

/// Lets \p Select use the table `gone`, which has the jobs in the first
/// parameter.
static std::string withGone(const char *Select) {
  return std::string("WITH gone AS MATERIALIZED "
                     "(SELECT value FROM json_each(?1)) ") +
         Select;
}

std::vector<int64_t> findUnusedFiles(Session &Sql, int64_t Before,
                                     const std::vector<int64_t> &GoneJobs) {
  // Side files and outputs are named only inside the messages.
  std::set<std::string> Named;
  v1::Request Request;
  v1::Report Report;
  for (Query Jobs(Sql,
                  withGone("SELECT request, report FROM jobs LEFT JOIN results "
                           "ON result = results.id WHERE number NOT IN gone"),
                  GoneJobs);
       Jobs.executeStep();) {
    Jobs.parse("request", Request);
    for (const v1::File &File : furtherFiles(Request))
      Named.insert(File.sha256());
    Jobs.parse("report", Report);
    Named.insert(Report.output().sha256());
  }

  std::vector<int64_t> Unused;
  for (Query Files(Sql, withGone(R"sql(
         SELECT id, sha256 FROM files WHERE created_at < ?2
         AND sha256 IS NOT NULL AND NOT EXISTS
           (SELECT 1 FROM jobs WHERE module = sha256 AND +number NOT IN gone)
         AND NOT EXISTS (SELECT 1 FROM reproducers
           JOIN findings ON reproducers.finding = findings.id
           JOIN sightings ON sightings.finding = findings.number
           WHERE input = sha256 AND +sightings.job NOT IN gone)
         ORDER BY id DESC)sql"),
                   GoneJobs, Before);
       Files.executeStep();)
    if (!Named.contains(Files.text("sha256")))
      Unused.push_back(Files.number("id"));
  return Unused;
}

v1::Garbage estimate(Session &Sql, const OldRows &Old) {
  std::vector<int64_t> Files = findUnusedFiles(Sql, Old.FilesBefore, Old.Jobs);
  Query Sums = queryRow(Sql, withGone(R"sql(
    SELECT (SELECT count(*) FROM findings WHERE job IN gone AND NOT EXISTS (
        SELECT 1 FROM sightings WHERE finding = findings.number
        AND +sightings.job NOT IN gone)) AS findings,
      (SELECT total(length(request) + iif(cached, 0, length(report)))
       FROM jobs JOIN results ON result = results.id WHERE number IN gone) +
      (SELECT total(length(zstd)) FROM chunks
       WHERE file IN (SELECT value FROM json_each(?2))) AS bytes)sql"),
                        Old.Jobs, Files);
  v1::Garbage Counted;
  Counted.set_dry_run(true);
  Counted.set_sweeps(Old.Sweeps.size());
  Counted.set_jobs(Old.Jobs.size());
  Counted.set_examples_kept(Old.ExamplesKept);
  Counted.set_findings(Sums.number("findings"));
  Counted.set_files(Files.size());
  Counted.set_bytes(Sums.number("bytes"));
  return Counted;
}

} // namespace passblame
