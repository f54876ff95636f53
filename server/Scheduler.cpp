#include "server/Scheduler.h"

#include "proto/Cores.h"
#include "proto/Names.h"
#include "storage/Files.h"
#include "storage/Jobs.h"
#include "storage/Queries.h"
#include "storage/Sweeps.h"

#include <future>
#include <google/protobuf/util/time_util.h>
#include <spdlog/spdlog.h>

namespace passblame {

Scheduler::Scheduler(const Settings &Config, Database &Db, Workers &Pool)
    : Config(Config), Db(Db), Pool(Pool),
      Threads(Config.Slots ? Config.Slots : cores()) {}

absl::Status Scheduler::recover() {
  RETURN_IF_ERROR(removeAbandonedFiles(Db));
  RETURN_IF_ERROR(recoverSweeps(Db));
  ASSIGN_OR_RETURN(std::vector<std::string> Ids, recoverJobs(Db));
  for (const std::string &Id : Ids)
    enqueue(Id);
  return absl::OkStatus();
}

absl::StatusOr<ResultKeys> Scheduler::prepare(v1::Request &Request,
                                              bool HasStoredModule) {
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
  return resultKeys(Request, Toolchain);
}

absl::StatusOr<Scheduler::Ticket>
Scheduler::admit(const v1::SubmitRequest &Submission) {
  if (Submission.request().has_inquiry() || Submission.request().hasty())
    return absl::InvalidArgumentError("inquiry and hasty are for Try only");
  RETURN_IF_ERROR(checkLabels(Submission.labels()));
  Ticket Made;
  *Made.Job.mutable_request() = Submission.request();
  *Made.Job.mutable_labels() = Submission.labels();
  Made.Job.set_no_cache(Submission.no_cache());
  ASSIGN_OR_RETURN(Made.Keys, prepare(*Made.Job.mutable_request(),
                                      /*HasStoredModule=*/true));
  return Made;
}

absl::StatusOr<v1::Job> Scheduler::submit(const Ticket &Admitted) {
  // A person who asks for the output gets a run, but a pipe in a sweep need
  // not.
  KeyList Reusable;
  if (!Admitted.Job.no_cache() &&
      (!Admitted.Job.request().keep_output() || Admitted.OnSweepJobEnd))
    Reusable = {Admitted.Keys.ForAnyName, Admitted.Keys.ForThisName};
  ASSIGN_OR_RETURN(std::string Id, addJob(Db, Admitted.Job));
  // Whatever fails here fails again in the job's turn, and is recorded then.
  if (reuseResult(Db, Id, Reusable).value_or(false))
    announce(Id);
  else
    enqueue(Id, Reusable, Admitted.OnSweepJobEnd);
  return get(Id);
}

absl::StatusOr<v1::Job> Scheduler::record(v1::Request Request,
                                          v1::Report Report) {
  // Only a worker's word counts for anything that a worker can check.
  if (Report.findings_size() != 1 ||
      Report.findings(0).kind() != v1::FINDING_KIND_MISCOMPILE)
    return absl::InvalidArgumentError("only a miscompile can be recorded");
  v1::SubmitRequest Submission;
  *Submission.mutable_request() = std::move(Request);
  Submission.set_no_cache(true);
  ASSIGN_OR_RETURN(Ticket Made, admit(Submission));
  nameFindings(Report, Made.Keys.ForThisName + Report.findings(0).message());
  Report.set_verdict(v1::VERDICT_FINDING);
  *Made.Job.mutable_report() = std::move(Report);
  ASSIGN_OR_RETURN(std::string Id, addJob(Db, Made.Job));
  announce(Id);
  return get(Id);
}

void Scheduler::enqueue(const std::string &Id, const KeyList &Reusable,
                        const std::function<void()> &OnSweepJobEnd) {
  auto Turn = [=, this](const std::stop_token &Stop) {
    absl::Status Ran = run(Id, Reusable, Stop);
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
    if (OnSweepJobEnd)
      OnSweepJobEnd();
  };
  Threads.add(Turn, OnSweepJobEnd != nullptr);
}

absl::Status Scheduler::run(const std::string &Id, const KeyList &Reusable,
                            const std::stop_token &Stop) {
  ASSIGN_OR_RETURN(bool Started, startJob(Db, Id));
  if (!Started)
    return absl::OkStatus();
  ASSIGN_OR_RETURN(v1::Job Job, getJob(Db, Id));
  // An equal job may have finished while this one waited.
  ASSIGN_OR_RETURN(bool Reused, reuseResult(Db, Id, Reusable));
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
  RETURN_IF_ERROR(prepare(Request, /*HasStoredModule=*/!With.Module).status());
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
