#include "server/Scheduler.h"

#include "proto/Names.h"
#include "server/Requests.h"
#include "storage/Files.h"
#include "storage/Jobs.h"
#include "storage/Queries.h"

#include <future>
#include <google/protobuf/util/time_util.h>
#include <sched.h>
#include <spdlog/spdlog.h>

namespace passblame {

/// Those that this process may use, which in a container is not all.
static unsigned cores() {
  cpu_set_t Allowed;
  return sched_getaffinity(0, sizeof Allowed, &Allowed) ? 1
                                                        : CPU_COUNT(&Allowed);
}

Scheduler::Scheduler(const Settings &Config, Database &Db, Workers &Pool)
    : Config(Config), Db(Db), Pool(Pool),
      Threads(Config.Slots ? Config.Slots : cores()) {}

absl::Status Scheduler::recover() {
  RETURN_IF_ERROR(removeAbandonedFiles(Db));
  ASSIGN_OR_RETURN(std::vector<std::string> Ids, recoverJobs(Db));
  for (const std::string &Id : Ids)
    enqueue(Id);
  return absl::OkStatus();
}

absl::Status Scheduler::admit(v1::Request &Request, bool HasStoredModule) {
  std::vector<v1::File *> Files;
  if (HasStoredModule)
    Files.push_back(Request.mutable_module());
  for (v1::File &File : *Request.mutable_side_files())
    Files.push_back(&File);
  for (v1::File *File : Files) {
    ASSIGN_OR_RETURN(uint64_t Size, fileSize(Db, File->sha256()));
    File->set_size(Size);
  }
  ASSIGN_OR_RETURN(v1::Toolchain Toolchain, Pool.describe(Request.llvm()));
  Request.set_llvm(Toolchain.name());
  RETURN_IF_ERROR(normalize(Request, Config));
  return resultKeys(Request, Toolchain).status();
}

absl::StatusOr<bool> Scheduler::reuse(const v1::Job &Job) {
  if (Job.no_cache() || Job.request().keep_output())
    return false;
  ASSIGN_OR_RETURN(v1::Toolchain Toolchain,
                   Pool.describe(Job.request().llvm()));
  ASSIGN_OR_RETURN(ResultKeys Keys, resultKeys(Job.request(), Toolchain));
  return reuseResult(Db, Job.id(), {Keys.ForAnyName, Keys.ForThisName});
}

absl::StatusOr<v1::Job> Scheduler::submit(v1::Request Request, bool NoCache) {
  if (Request.has_inquiry() || Request.hasty())
    return absl::InvalidArgumentError("inquiry and hasty are for Try only");
  RETURN_IF_ERROR(admit(Request, /*HasStoredModule=*/true));
  ASSIGN_OR_RETURN(std::string Id, addJob(Db, Request, NoCache));
  // Whatever fails here fails again in the job's turn, and is recorded then.
  if (absl::StatusOr<v1::Job> Job = getJob(Db, Id);
      Job.ok() && reuse(*Job).value_or(false))
    announce(Id);
  else
    enqueue(Id);
  return get(Id);
}

absl::StatusOr<v1::Job> Scheduler::record(v1::Request Request,
                                          v1::Report Report) {
  // Only a worker's word counts for anything that a worker can check.
  if (Report.findings_size() != 1 ||
      Report.findings(0).kind() != v1::FINDING_KIND_MISCOMPILE)
    return absl::InvalidArgumentError("only a miscompile can be recorded");
  RETURN_IF_ERROR(admit(Request, /*HasStoredModule=*/true));
  ASSIGN_OR_RETURN(v1::Toolchain Toolchain, Pool.describe(Request.llvm()));
  ASSIGN_OR_RETURN(ResultKeys Keys, resultKeys(Request, Toolchain));
  nameFindings(Report, Keys.ForThisName + Report.findings(0).message());
  Report.set_verdict(v1::VERDICT_FINDING);
  ASSIGN_OR_RETURN(std::string Id, addJob(Db, Request, /*NoCache=*/true));
  RETURN_IF_ERROR(finishJob(Db, Id, Report, std::nullopt));
  announce(Id);
  return get(Id);
}

void Scheduler::enqueue(const std::string &Id) {
  Threads.add([this, Id](const std::stop_token &Stop) {
    absl::Status Ran = run(Id, Stop);
    // A job that the daemon's exit cuts short runs again after its restart.
    if (!Ran.ok() && !absl::IsCancelled(Ran)) {
      v1::Report Report;
      Report.set_verdict(v1::VERDICT_INCONCLUSIVE);
      Report.set_error(std::string(Ran.message()));
      if (!finishJob(Db, Id, Report, std::nullopt).ok()) {
        std::scoped_lock Lock(Mutex);
        Unrecorded[Id] = Ran;
      }
    }
    announce(Id);
  });
}

absl::Status Scheduler::run(const std::string &Id,
                            const std::stop_token &Stop) {
  ASSIGN_OR_RETURN(bool Started, startJob(Db, Id));
  if (!Started)
    return absl::OkStatus();
  ASSIGN_OR_RETURN(v1::Job Job, getJob(Db, Id));
  // An equal job may have finished while this one waited.
  ASSIGN_OR_RETURN(bool Reused, reuse(Job));
  if (Reused)
    return absl::OkStatus();

  FileWriter Output(Db);
  Exchange With;
  With.OnOutput = [&](std::string_view Bytes) { return Output.append(Bytes); };
  With.OnProgress = [&](const v1::Progress &Now) {
    absl::StatusOr<v1::Job> Stored = getJob(Db, Id);
    std::scoped_lock Lock(Mutex);
    Running[Id] = Now;
    return !Stop.stop_requested() && !(Stored.ok() && Stored->has_report());
  };
  ASSIGN_OR_RETURN(Dispatched Done, dispatch(Pool, Db, Job.request(), With));

  v1::Report &Report = *Done.Answer.mutable_report();
  if (Report.has_output()) {
    ASSIGN_OR_RETURN(*Report.mutable_output(), Output.finish());
  }
  ASSIGN_OR_RETURN(ResultKeys Keys, resultKeys(Job.request(), Done.Toolchain));
  const std::string &Key =
      Done.Answer.depends_on_name() ? Keys.ForThisName : Keys.ForAnyName;
  nameFindings(Report, Key);
  return finishJob(Db, Id, Report,
                   Done.Answer.reusable() ? std::optional(Key) : std::nullopt);
}

void Scheduler::announce(const std::string &Id) {
  {
    std::scoped_lock Lock(Mutex);
    Running.erase(Id);
    ++FinishedCount;
  }
  Finished.notify_all();
  if (Config.isEmbedded())
    return;
  absl::StatusOr<v1::Job> Job = get(Id);
  if (!Job.ok())
    spdlog::error("job={} {}", Id, std::string(Job.status().message()));
  else if (Job->has_report())
    spdlog::info(
        "job={} llvm={} verdict={} findings={} cached={} ms={} path=\"{}\"", Id,
        Job->request().llvm(), spell(Job->report().verdict()),
        Job->report().findings_size(), Job->report().cached(),
        google::protobuf::util::TimeUtil::DurationToMilliseconds(
            Job->finished_at() - Job->created_at()),
        absl::Utf8SafeCEscape(Job->report().path()));
}

absl::StatusOr<v1::Job> Scheduler::get(const std::string &Id) {
  RETURN_IF_ERROR(cancelAbandonedJobs(Db));
  ASSIGN_OR_RETURN(v1::Job Job, getJob(Db, Id));
  std::scoped_lock Lock(Mutex);
  if (Job.has_report())
    return Job;
  if (Unrecorded.contains(Job.id()))
    return Unrecorded[Job.id()];
  if (Running.contains(Job.id()))
    *Job.mutable_progress() = Running[Job.id()];
  return Job;
}

absl::StatusOr<v1::Job> Scheduler::cancel(const std::string &Id) {
  ASSIGN_OR_RETURN(v1::Job Job, getJob(Db, Id));
  RETURN_IF_ERROR(cancelJob(Db, Job.id()));
  return get(Job.id());
}

absl::Status
Scheduler::follow(const std::string &Id,
                  const std::function<bool(const v1::Job &)> &Take) {
  std::string FullId = Id;
  while (true) {
    std::unique_lock Lock(Mutex);
    uint64_t Seen = FinishedCount;
    Lock.unlock();
    ASSIGN_OR_RETURN(v1::Job Job, get(FullId));
    FullId = Job.id();
    if (!Take(Job) || Job.has_report())
      return absl::OkStatus();
    if (isOrphaned(Db, FullId).value_or(false))
      return absl::InternalError(
          "nothing is running job " + FullId +
          "; it goes on when passblamed is started on this database");
    Lock.lock();
    Finished.wait_for(Lock, std::chrono::milliseconds(200),
                      [&] { return FinishedCount != Seen; });
  }
}

absl::StatusOr<v1::Report> Scheduler::tryOut(v1::Request Request,
                                             const Exchange &With) {
  if (With.Module)
    Request.mutable_module()->set_size(With.Module->size());
  RETURN_IF_ERROR(admit(Request, /*HasStoredModule=*/!With.Module));
  auto Promise = std::make_shared<std::promise<absl::StatusOr<Dispatched>>>();
  auto Result = Promise->get_future();
  Threads.add([&, Promise](const std::stop_token &) {
    Promise->set_value(dispatch(Pool, Db, Request, With));
  });
  ASSIGN_OR_RETURN(Dispatched Done, Result.get());
  Done.Answer.mutable_report()->set_path(Request.module().name());
  return Done.Answer.report();
}

} // namespace passblame
