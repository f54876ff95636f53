#include "storage/Retention.h"

#include "storage/Files.h"
#include "storage/Jobs.h"
#include "storage/SweepRows.h"
#include "storage/Tallies.h"

#include <map>

namespace passblame {

static uint32_t removeSweeps(const Database &Db, Session &Sql,
                             const v1::Retention &Policy) {
  std::vector<int64_t> Old;
  std::map<std::string, uint32_t> Complete, Accepted;
  for (Query All(Sql, "SELECT number FROM sweeps ORDER BY number DESC");
       All.executeStep();) {
    v1::Sweep Sweep = readSweep(Db, Sql, All.number("number"));
    bool IsRecent = !Sweep.name().empty() &&
                    Sweep.state() == v1::SWEEP_STATE_COMPLETE &&
                    ++Complete[Sweep.name()] <= Policy.sweeps();
    // Without it, a gate that has long been red would start afresh.
    bool IsBaseline = Sweep.accepted() && ++Accepted[Sweep.name()] == 1 &&
                      Policy.sweeps() > 0;
    if (!IsRecent && !IsBaseline && Sweep.state() != v1::SWEEP_STATE_RUNNING &&
        Sweep.created_at() < Policy.since())
      Old.push_back(All.number("number"));
  }
  for (int64_t Number : Old)
    for (const char *Rows : {"entries WHERE sweep", "tallies WHERE sweep",
                             "shards WHERE sweep", "sweeps WHERE number"})
      Query(Sql, fmt::format("DELETE FROM {} = ?", Rows), Number).exec();
  return Old.size();
}

/// Fills the table `doomed` with the jobs to remove.
static void chooseJobs(Session &Sql, const v1::Retention &Policy,
                       v1::Garbage &Removed) {
  Sql.exec("CREATE TEMP TABLE doomed (job INTEGER PRIMARY KEY)");
  Query(Sql,
        "INSERT INTO doomed SELECT number FROM jobs WHERE finished_at < ? AND "
        "NOT EXISTS (SELECT 1 FROM entries WHERE job = number)",
        microseconds(Policy.since()))
      .exec();
  // A sighting stands until the same request has run clean. Of those, a group
  // keeps its smallest, and the newest of each that has a reproducer. The bare
  // column comes from the row of the min().
  Removed.set_examples_kept(Sql.exec(R"sql(
    DELETE FROM doomed WHERE job IN (SELECT job FROM (
      SELECT job, min(printf('%012d%019d', size, (1 << 62) - finished_at))
      FROM sightings JOIN jobs ON job = jobs.number JOIN files ON module = sha256
      WHERE NOT EXISTS (
        SELECT 1 FROM jobs AS later JOIN results ON later.result = results.id
        WHERE later.module = jobs.module AND later.finished_at > jobs.finished_at
        AND later.request = jobs.request AND verdict = 'clean')
      GROUP BY grp, iif(finding IN (
        SELECT number FROM findings JOIN reproducers ON id = reproducers.finding
      ), finding, NULL)))
    )sql"));
}

static void removeJobs(Session &Sql, v1::Garbage &Removed) {
  if (Sql.exec("DELETE FROM sightings WHERE job IN doomed"))
    retally(Sql);
  Sql.exec(R"sql(
    DELETE FROM labels WHERE job IN doomed;
    UPDATE findings SET job = coalesce(
      (SELECT min(job) FROM sightings WHERE finding = findings.number), job)
      WHERE job IN doomed;
    DELETE FROM reproducers WHERE finding IN
      (SELECT id FROM findings WHERE job IN doomed))sql");
  Removed.set_findings(Sql.exec("DELETE FROM findings WHERE job IN doomed"));
  Removed.set_jobs(Sql.exec("DELETE FROM jobs WHERE number IN doomed"));
  Sql.exec(R"sql(
    DROP TABLE doomed;
    DELETE FROM results WHERE NOT EXISTS
      (SELECT 1 FROM jobs WHERE result = results.id);
    DELETE FROM groups WHERE url = '' AND NOT EXISTS
      (SELECT 1 FROM sightings WHERE grp = groups.id))sql");
}

static uint32_t removeFiles(Session &Sql, int64_t Before) {
  // Side files and outputs are named only inside the messages.
  Sql.exec("CREATE TEMP TABLE named (sha256 TEXT PRIMARY KEY)");
  auto Keep = [&](const v1::File &File) {
    Query(Sql, "INSERT OR IGNORE INTO named VALUES (?)", File.sha256()).exec();
  };
  v1::Request Request;
  for (Query Jobs(Sql, "SELECT request FROM jobs"); Jobs.executeStep();) {
    Jobs.parse("request", Request);
    std::ranges::for_each(Request.side_files(), Keep);
  }
  v1::Report Report;
  for (Query Results(Sql, "SELECT report FROM results"); Results.executeStep();)
    if (Results.parse("report", Report); Report.has_output())
      Keep(Report.output());

  uint32_t Count =
      Query(Sql,
            "DELETE FROM files WHERE created_at < ? AND sha256 IS NOT NULL "
            "AND sha256 NOT IN named "
            "AND NOT EXISTS (SELECT 1 FROM jobs WHERE module = sha256) "
            "AND NOT EXISTS (SELECT 1 FROM reproducers WHERE input = sha256)",
            Before)
          .exec();
  Sql.exec("DROP TABLE named");
  return Count;
}

static int64_t freeBytes(Session &Sql) {
  return Sql
      .execAndGet("SELECT freelist_count * page_size "
                  "FROM pragma_freelist_count, pragma_page_size")
      .getInt64();
}

absl::StatusOr<v1::Garbage> collectGarbage(Database &Db,
                                           const v1::Retention &Policy) {
  if (!Policy.has_since() || Policy.since().seconds() < 0 ||
      Policy.since() > timestamp(nowInMicroseconds() + FileGrace.count()))
    return absl::InvalidArgumentError(
        "what is to be kept has to start in the past");
  if (!Policy.dry_run()) {
    RETURN_IF_ERROR(cancelAbandonedJobs(Db));
    RETURN_IF_ERROR(removeAbandonedFiles(Db, /*IsStarting=*/false));
  }
  v1::Garbage Removed;
  Removed.set_dry_run(Policy.dry_run());
  absl::Status Done = Db.write([&](Session &Sql) {
    int64_t WasFree = freeBytes(Sql);
    Removed.set_sweeps(removeSweeps(Db, Sql, Policy));
    chooseJobs(Sql, Policy, Removed);
    removeJobs(Sql, Removed);
    Removed.set_files(
        removeFiles(Sql, nowInMicroseconds() - FileGrace.count()));
    Removed.set_bytes(std::max<int64_t>(freeBytes(Sql) - WasFree, 0));
    return Policy.dry_run() ? absl::AbortedError("") : absl::OkStatus();
  });
  if (!Done.ok() && !absl::IsAborted(Done))
    return Done;
  return Removed;
}

} // namespace passblame
