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
    // This frees the most room, and the sums may need some.
    RETURN_IF_ERROR(removeFiles());
    RETURN_IF_ERROR(sumUpAgain(Examples));
    if (!Examples.empty())
      RETURN_IF_ERROR(removeFiles());
    RETURN_IF_ERROR(Db.shrink());
    return Removed;
  }

private:
  /// A sweep has too many entries for one step, and half of it must never be
  /// resumed or serve as a baseline.
  absl::Status hideSweeps() {
    auto Hide = [&](Session &Sql, size_t Index, v1::Garbage &Sums) {
      int64_t Sweep = Old.Sweeps[Index];
      if (findBaselinesInUse(Db, Sql).contains(Sweep) ||
          !Query(Sql,
                 "UPDATE sweeps SET removed = TRUE, id = '~' || id, name = '', "
                 "plan = '~' WHERE number = ?1 AND NOT EXISTS "
                 "(SELECT 1 FROM shards WHERE sweep = ?1 AND started_at >= ?2)",
                 Sweep, Old.Time)
               .exec())
        return;
      Query(Sql, "DELETE FROM shards WHERE sweep = ?", Sweep).exec();
      Query(Sql, "DELETE FROM tallies WHERE sweep = ?", Sweep).exec();
      Sums.set_sweeps(Sums.sweeps() + 1);
    };
    return removeInSteps(Db, Old.Sweeps.size(), Hide, Removed);
  }

  absl::Status removeHiddenSweeps() {
    constexpr int64_t Batch = 50;
    // Each sweep, once for each batch of its entries.
    std::vector<int64_t> Batches;
    RETURN_IF_ERROR(Db.read([&](Session &Sql) {
      for (Query Hidden(Sql, "SELECT number, (SELECT count(*) FROM entries "
                             "WHERE sweep = number) AS entries FROM sweeps "
                             "WHERE removed");
           Hidden.executeStep();)
        Batches.insert(Batches.end(), Hidden.number("entries") / Batch + 1,
                       Hidden.number("number"));
      return absl::OkStatus();
    }));
    auto Remove = [&](Session &Sql, size_t Index, v1::Garbage &) {
      if (Query(Sql,
                "DELETE FROM entries WHERE rowid IN "
                "(SELECT rowid FROM entries WHERE sweep = ? LIMIT ?)",
                Batches[Index], Batch)
              .exec() < Batch)
        Query(Sql, "DELETE FROM sweeps WHERE number = ?", Batches[Index])
            .exec();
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

  static void removeJob(Session &Sql, int64_t Job, v1::Garbage &Sums) {
    auto Run = [&](const char *Text) { return Query(Sql, Text, Job).exec(); };
    Run("DELETE FROM sightings WHERE job = ?");
    Run("DELETE FROM labels WHERE job = ?");
    Run("UPDATE findings SET job = coalesce((SELECT min(job) FROM sightings "
        "WHERE finding = findings.number), job) WHERE job = ?");
    Run("DELETE FROM reproducers WHERE finding IN "
        "(SELECT id FROM findings WHERE job = ?)");
    Sums.set_findings(Sums.findings() +
                      Run("DELETE FROM findings WHERE job = ?"));
    Query Gone(Sql, "DELETE FROM jobs WHERE number = ? RETURNING result", Job);
    while (Gone.executeStep()) {
      Sums.set_jobs(Sums.jobs() + 1);
      Query(Sql,
            "DELETE FROM results WHERE id = ?1 AND NOT EXISTS "
            "(SELECT 1 FROM jobs WHERE result = ?1)",
            Gone.number("result"))
          .exec();
    }
  }

  /// Leaves, and returns, those that the stored sums name as their examples.
  absl::StatusOr<std::vector<int64_t>> removeJobs() {
    std::set<int64_t> Named;
    RETURN_IF_ERROR(Db.read([&](Session &Sql) {
      Named = exampleJobs(Sql);
      return absl::OkStatus();
    }));
    std::vector<int64_t> Examples, Others;
    for (int64_t Job : Old.Jobs)
      (Named.contains(Job) ? Examples : Others).push_back(Job);
    auto Remove = [&](Session &Sql, size_t Index, v1::Garbage &Sums) {
      if (!isNeededNow(Sql, Others[Index]))
        removeJob(Sql, Others[Index], Sums);
    };
    RETURN_IF_ERROR(removeInSteps(Db, Others.size(), Remove, Removed));
    return Examples;
  }

  /// Replaces the sums, and removes the \p Examples in the same step.
  absl::Status sumUpAgain(std::vector<int64_t> Examples) {
    for (bool IsDone = false; !IsDone;) {
      FreshTallies Fresh;
      RETURN_IF_ERROR(Db.read([&](Session &Sql) {
        std::erase_if(Examples,
                      [&](int64_t Job) { return isNeededNow(Sql, Job); });
        Fresh = sumUpWithout(Sql, Examples);
        return absl::OkStatus();
      }));
      auto Replace = [&](Session &Sql, size_t, v1::Garbage &Sums) {
        IsDone = std::ranges::none_of(
            Examples, [&](int64_t Job) { return isNeededNow(Sql, Job); });
        if (!IsDone)
          return;
        for (int64_t Job : Examples)
          removeJob(Sql, Job, Sums);
        replaceTallies(Sql, Fresh);
        Sql.exec("DELETE FROM groups WHERE url = '' AND NOT EXISTS "
                 "(SELECT 1 FROM sightings WHERE grp = groups.id)");
      };
      RETURN_IF_ERROR(removeInSteps(Db, 1, Replace, Removed));
    }
    return absl::OkStatus();
  }

  absl::Status removeFiles() {
    std::vector<int64_t> Unused;
    RETURN_IF_ERROR(Db.read([&](Session &Sql) {
      Unused = findUnusedFiles(Sql, Old.FilesBefore);
      return absl::OkStatus();
    }));
    // Without its hash, a file is like an upload that was cut off.
    auto Abandon = [&](Session &Sql, size_t Index, v1::Garbage &Sums) {
      Query Hide(
          Sql,
          "UPDATE files SET sha256 = NULL, owner = ? WHERE id = ? "
          "AND created_at < ? "
          "AND NOT EXISTS (SELECT 1 FROM jobs WHERE module = sha256) "
          "AND NOT EXISTS (SELECT 1 FROM reproducers WHERE input = sha256)",
          NoOwner, Unused[Index], Old.FilesBefore);
      Sums.set_files(Sums.files() + Hide.exec());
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
  if (Policy.dry_run())
    return Db.fetch([&](Session &Sql) -> absl::StatusOr<v1::Garbage> {
      return estimate(Sql, findOldRows(Db, Sql, Policy));
    });

  ASSIGN_OR_RETURN(Lock Alone, Db.waitFor(GarbageLock));
  cancelAbandonedJobs(Db);
  ASSIGN_OR_RETURN(OldRows Old,
                   Db.fetch([&](Session &Sql) -> absl::StatusOr<OldRows> {
                     return findOldRows(Db, Sql, Policy);
                   }));
  return Collector(Db, std::move(Old)).run();
}

} // namespace passblame
