#include "storage/Retention.h"

#include "storage/Files.h"
#include "storage/Jobs.h"
#include "storage/sql/Garbage.h"
#include "storage/sql/Removal.h"
#include "storage/sql/Tallies.h"

namespace passblame {

namespace {

/// The rows were chosen without holding up the writers. So each step checks
/// that nothing has come to need its row since.
class Collector {
public:
  Collector(Database &Db, OldRows Old) : Db(Db), Old(std::move(Old)) {}

  absl::StatusOr<v1::Garbage> run() {
    Removed.set_examples_kept(Old.ExamplesKept);
    RETURN_IF_ERROR(removeAbandonedFiles(Db, Removed));
    RETURN_IF_ERROR(hideSweeps());
    RETURN_IF_ERROR(removeHiddenSweeps());
    ASSIGN_OR_RETURN(std::vector<int64_t> Examples, removeJobs());
    // This frees the most room, and the new tallies may need some.
    RETURN_IF_ERROR(removeFiles());
    RETURN_IF_ERROR(rebuildTallies(Examples));
    if (!Examples.empty())
      RETURN_IF_ERROR(removeFiles());
    RETURN_IF_ERROR(Db.shrink());
    return Removed;
  }

private:
  /// A sweep has too many entries to remove in one step. It is hidden first, so
  /// that a half-removed one is never resumed or used as a baseline.
  absl::Status hideSweeps() {
    auto Hide = [&](Session &Sql, size_t Index, v1::Garbage &Counts) {
      int64_t Sweep = Old.Sweeps[Index];
      if (findBaselinesInUse(Db, Sql).contains(Sweep))
        return;
      Query Update(
          Sql,
          "UPDATE sweeps SET removed = TRUE, id = '~' || id, name = '', "
          "plan = '~' WHERE number = ?1 AND NOT EXISTS "
          "(SELECT 1 FROM shards WHERE sweep = ?1 AND started_at >= ?2)",
          Sweep, Old.Time);
      if (Update.exec() == 0)
        return;
      execute(Sql, "DELETE FROM shards WHERE sweep = ?", Sweep);
      execute(Sql, "DELETE FROM tallies WHERE sweep = ?", Sweep);
      Counts.set_sweeps(Counts.sweeps() + 1);
    };
    return removeInSteps(Db, Old.Sweeps.size(), Hide, Removed);
  }

  absl::Status removeHiddenSweeps() {
    constexpr int64_t Batch = 50;
    // A sweep is listed once for each batch of its entries.
    std::vector<int64_t> Batches;
    RETURN_IF_ERROR(Db.read([&](Session &Sql) {
      for (Query Hidden(Sql, "SELECT number, (SELECT count(*) FROM entries "
                             "WHERE sweep = number) AS entries FROM sweeps "
                             "WHERE removed");
           Hidden.executeStep();)
        Batches.insert(Batches.end(), Hidden.number("entries") / Batch + 1,
                       Hidden.number("number"));
    }));
    auto Remove = [&](Session &Sql, size_t Index, v1::Garbage &) {
      Query Delete(Sql,
                   "DELETE FROM entries WHERE rowid IN "
                   "(SELECT rowid FROM entries WHERE sweep = ? LIMIT ?)",
                   Batches[Index], Batch);
      if (Delete.exec() < Batch)
        execute(Sql, "DELETE FROM sweeps WHERE number = ?", Batches[Index]);
    };
    return removeInSteps(Db, Batches.size(), Remove, Removed);
  }

  bool isNeededNow(Session &Sql, int64_t Job) const {
    return Query(Sql,
                 "SELECT 1 FROM entries WHERE job = ?1 UNION ALL "
                 "SELECT 1 FROM sightings "
                 "JOIN findings ON sightings.finding = findings.number "
                 "JOIN reproducers ON reproducers.finding = findings.id "
                 "WHERE sightings.job = ?1 AND +reproducers.rowid > ?2",
                 Job, Old.LastReproducer)
        .executeStep();
  }

  static void removeJob(Session &Sql, int64_t Job, v1::Garbage &Counts) {
    auto Run = [&](const char *Text) { return execute(Sql, Text, Job); };
    Run("DELETE FROM sightings WHERE job = ?");
    Run("DELETE FROM labels WHERE job = ?");
    Run("UPDATE findings SET job = coalesce((SELECT min(job) FROM sightings "
        "WHERE finding = findings.number), job) WHERE job = ?");
    Run("DELETE FROM reproducers WHERE finding IN "
        "(SELECT id FROM findings WHERE job = ?)");
    Counts.set_findings(Counts.findings() +
                        Run("DELETE FROM findings WHERE job = ?"));
    Query Gone(Sql, "DELETE FROM jobs WHERE number = ? RETURNING result", Job);
    while (Gone.executeStep()) {
      Counts.set_jobs(Counts.jobs() + 1);
      execute(Sql,
              "DELETE FROM results WHERE id = ?1 AND NOT EXISTS "
              "(SELECT 1 FROM jobs WHERE result = ?1)",
              Gone.number("result"));
    }
  }

  /// Removes the old jobs, except those that a tally names as its example. It
  /// returns those.
  absl::StatusOr<std::vector<int64_t>> removeJobs() {
    ASSIGN_OR_RETURN(std::set<int64_t> Named, Db.read(exampleJobs));
    std::vector<int64_t> Examples, Others;
    for (int64_t Job : Old.Jobs)
      (Named.contains(Job) ? Examples : Others).push_back(Job);
    auto Remove = [&](Session &Sql, size_t Index, v1::Garbage &Counts) {
      if (!isNeededNow(Sql, Others[Index]))
        removeJob(Sql, Others[Index], Counts);
    };
    RETURN_IF_ERROR(removeInSteps(Db, Others.size(), Remove, Removed));
    return Examples;
  }

  /// Replaces the tallies, and removes the \p Examples in the same step.
  absl::Status rebuildTallies(std::vector<int64_t> Examples) {
    for (bool IsDone = false; !IsDone;) {
      auto Recount = [&](Session &Sql) {
        std::erase_if(Examples,
                      [&](int64_t Job) { return isNeededNow(Sql, Job); });
        return recountWithout(Sql, Examples);
      };
      ASSIGN_OR_RETURN(FreshTallies Fresh, Db.read(Recount));
      auto Replace = [&](Session &Sql, size_t, v1::Garbage &Counts) {
        IsDone = std::ranges::none_of(
            Examples, [&](int64_t Job) { return isNeededNow(Sql, Job); });
        if (!IsDone)
          return;
        for (int64_t Job : Examples)
          removeJob(Sql, Job, Counts);
        replaceTallies(Sql, Fresh);
        Sql.exec("DELETE FROM groups WHERE url = '' AND NOT EXISTS "
                 "(SELECT 1 FROM sightings WHERE grp = groups.id)");
      };
      RETURN_IF_ERROR(removeInSteps(Db, 1, Replace, Removed));
    }
    return absl::OkStatus();
  }

  absl::Status removeFiles() {
    auto Find = [&](Session &Sql) {
      return findUnusedFiles(Sql, Old.FilesBefore);
    };
    ASSIGN_OR_RETURN(std::vector<int64_t> Unused, Db.read(Find));
    // Without its hash, a file is like an upload that was cut off.
    auto Abandon = [&](Session &Sql, size_t Index, v1::Garbage &Counts) {
      Query Hide(
          Sql,
          "UPDATE files SET sha256 = NULL, owner = ? WHERE id = ? "
          "AND created_at < ? "
          "AND NOT EXISTS (SELECT 1 FROM jobs WHERE module = sha256) "
          "AND NOT EXISTS (SELECT 1 FROM reproducers WHERE input = sha256)",
          NoOwner, Unused[Index], Old.FilesBefore);
      Counts.set_files(Counts.files() + Hide.exec());
    };
    RETURN_IF_ERROR(removeInSteps(Db, Unused.size(), Abandon, Removed));
    return removeAbandonedFiles(Db, Removed);
  }

  Database &Db;
  const OldRows Old;
  v1::Garbage Removed;
};

} // namespace

absl::StatusOr<v1::Garbage> collectGarbage(Database &Db,
                                           const v1::Retention &Policy) {
  if (!Policy.has_since() || Policy.since().seconds() < 0 ||
      Policy.since() > timestamp(nowInMicroseconds() + FileGrace.count()))
    return absl::InvalidArgumentError(
        "what is to be kept has to start in the past");
  auto FindOld = [&](Session &Sql) { return findOldRows(Db, Sql, Policy); };
  if (Policy.dry_run())
    return Db.read([&](Session &Sql) { return estimate(Sql, FindOld(Sql)); });

  ASSIGN_OR_RETURN(Lock Alone, Db.waitFor(GarbageLock));
  cancelAbandonedJobs(Db);
  ASSIGN_OR_RETURN(OldRows Old, Db.read(FindOld));
  return Collector(Db, std::move(Old)).run();
}

} // namespace passblame
