#include "storage/Jobs.h"

#include "storage/sql/Rows.h"
#include "storage/sql/Sightings.h"
#include "support/text/EnumNames.h"
#include "support/text/Reasons.h"

namespace passblame {

static bool isUnfinished(Session &Sql, const std::string &Id) {
  return Query(Sql, "SELECT 1 FROM jobs WHERE id = ? AND result IS NULL", Id)
      .executeStep();
}

static void setResult(Session &Sql, const std::string &Id, v1::JobState State,
                      int64_t Result, bool IsCached,
                      int64_t Time = nowInMicroseconds()) {
  execute(Sql,
          "UPDATE jobs SET state = ?, result = ?, cached = ?, finished_at = ? "
          "WHERE id = ? AND result IS NULL",
          spell(State), Result, IsCached, Time, Id);
  indexFindings(Sql, Id);
}

static int64_t addResult(Session &Sql, const v1::Report &Report,
                         const std::optional<std::string> &Key) {
  // The newest answer is the one to reuse.
  execute(Sql, "UPDATE results SET key = NULL WHERE key = ?", Key);
  execute(Sql, "INSERT INTO results (key, verdict, report) VALUES (?, ?, ?)",
          Key, spell(Report.verdict()), Report);
  return Sql.getLastInsertRowid();
}

static void cancel(Session &Sql, const std::string &Id, v1::ReasonCode Why) {
  v1::Report Report;
  setReason(Report, makeReason(Why));
  if (isUnfinished(Sql, Id))
    setResult(Sql, Id, v1::JOB_STATE_CANCELLED,
              addResult(Sql, Report, std::nullopt),
              /*IsCached=*/false);
}

static void insert(Session &Sql, const v1::Job &Job, OwnerId Owner) {
  const v1::Request &Request = Job.request();
  execute(
      Sql,
      "INSERT INTO jobs (id, state, owner, path, module, llvm, request, "
      "no_cache, created_at, submitter) VALUES (?, 'queued', ?, ?, ?, ?, ?, "
      "?, ?, ?)",
      Job.id(), Owner, Request.module().name(), Request.module().sha256(),
      Request.llvm(), Request, Job.no_cache(), microseconds(Job.created_at()),
      Job.submitter());
  int64_t Number = Sql.getLastInsertRowid();
  for (const auto &[Name, Value] : Job.labels())
    execute(Sql, "INSERT INTO labels VALUES (?, ?, ?, FALSE)", Number, Name,
            Value);
}

static bool exists(Session &Sql, const std::string &Id) {
  return Query(Sql, "SELECT 1 FROM jobs WHERE id = ?", Id).executeStep();
}

void addFinishedJob(Session &Sql, const v1::Job &Job) {
  if (exists(Sql, Job.id()))
    return;
  insert(Sql, Job, DaemonOwner);
  setResult(Sql, Job.id(), Job.state(),
            addResult(Sql, Job.report(), std::nullopt), Job.report().cached(),
            microseconds(Job.finished_at()));
}

absl::StatusOr<std::string> addJob(Database &Db, v1::Job New) {
  if (New.id().empty())
    New.set_id(randomId());
  New.set_state(v1::JOB_STATE_DONE);
  *New.mutable_created_at() = *New.mutable_finished_at() =
      timestamp(nowInMicroseconds());
  RETURN_IF_ERROR(Db.write([&](Session &Sql) {
    if (exists(Sql, New.id()))
      return absl::AlreadyExistsError(New.id());
    if (New.has_report())
      addFinishedJob(Sql, New);
    else
      insert(Sql, New, Db.self());
    return absl::OkStatus();
  }));
  return New.id();
}

absl::StatusOr<bool> startJob(Database &Db, const std::string &Id) {
  return Db.write([&](Session &Sql) {
    return execute(Sql,
                   "UPDATE jobs SET state = 'running' WHERE id = ? AND result "
                   "IS NULL",
                   Id) > 0;
  });
}

absl::StatusOr<bool> reuseResult(Database &Db, const std::string &Id,
                                 const std::vector<std::string> &Keys) {
  return Db.write([&](Session &Sql) {
    for (const std::string &Key : Keys) {
      Query Result(Sql, "SELECT id FROM results WHERE key = ?", Key);
      if (!Result.executeStep())
        continue;
      setResult(Sql, Id, v1::JOB_STATE_DONE, Result.number("id"),
                /*IsCached=*/true);
      return true;
    }
    return false;
  });
}

absl::Status finishJob(Database &Db, const std::string &Id,
                       const v1::Report &Report,
                       const std::optional<std::string> &Key) {
  return Db.write([&](Session &Sql) {
    if (isUnfinished(Sql, Id))
      setResult(Sql, Id, v1::JOB_STATE_DONE, addResult(Sql, Report, Key),
                /*IsCached=*/false);
  });
}

absl::Status cancelJob(Database &Db, const std::string &Id) {
  return Db.write([&](Session &Sql) { cancel(Sql, Id, v1::REASON_CANCELLED); });
}

absl::StatusOr<bool> isOrphaned(Database &Db, const std::string &Id) {
  return Db.read([&](Session &Sql) {
    Query Open(Sql, "SELECT owner FROM jobs WHERE id = ? AND result IS NULL",
               Id);
    return Open.executeStep() && !Db.isAlive(Open.number("owner"));
  });
}

void cancelAbandonedJobs(Database &Db) {
  std::vector<std::string> Abandoned;
  auto Find = [&](Session &Sql) {
    Query Open(Sql,
               "SELECT id, owner FROM jobs WHERE result IS NULL AND owner > ?",
               DaemonOwner);
    while (Open.executeStep())
      if (!Db.isAlive(Open.number("owner")))
        Abandoned.push_back(Open.text("id"));
  };
  auto Cancel = [&](Session &Sql) {
    for (const std::string &Id : Abandoned)
      cancel(Sql, Id, v1::REASON_ABANDONED);
  };
  if (Db.read(Find).ok() && !Abandoned.empty())
    Db.write(Cancel, std::chrono::seconds(0)).IgnoreError();
}

absl::StatusOr<std::vector<std::string>> recoverJobs(Database &Db) {
  auto Requeue = [&](Session &Sql) {
    execute(
        Sql,
        "UPDATE jobs SET state = 'queued' WHERE result IS NULL AND owner = ?",
        Db.self());
  };
  // Only people read the state, and a daemon has to start on a full disk.
  Db.write(Requeue, std::chrono::seconds(1)).IgnoreError();
  return Db.read([&](Session &Sql) {
    std::vector<std::string> Ids;
    Query Open(Sql,
               "SELECT id FROM jobs WHERE result IS NULL AND owner = ? "
               "ORDER BY number",
               Db.self());
    while (Open.executeStep())
      Ids.push_back(Open.text("id"));
    return Ids;
  });
}

} // namespace passblame
