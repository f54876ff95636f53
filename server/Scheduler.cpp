#include "server/Scheduler.h"

#include "server/Metrics.h"
#include "storage/Files.h"
#include "storage/Jobs.h"
#include "storage/Queries.h"
#include "support/process/Cores.h"
#include "support/text/EnumNames.h"
#include "support/text/Strings.h"
#include "support/text/Wording.h"

#include <fmt/format.h>
#include <future>
#include <google/protobuf/util/time_util.h>
#include <spdlog/spdlog.h>

namespace passblame {

Scheduler::Scheduler(const Settings &Config, Database &Db, Workers &Pool)
    : Config(Config), Db(Db), Pool(Pool),
      Threads(Config.Slots ? Config.Slots : cores()) {}

static absl::Status giveUp(Database &Db, const std::string &Id,
                           const absl::Status &Why) {
  v1::Report Report;
  Report.set_verdict(v1::VERDICT_INCONCLUSIVE);
  Report.set_error(std::string(Why.message()));
  return finishJob(Db, Id, Report, std::nullopt);
}

absl::Status Scheduler::recover() {
  // What this leaves, gc removes.
  v1::Garbage Removed;
  removeAbandonedFiles(Db, Removed).IgnoreError();
  ASSIGN_OR_RETURN(std::vector<std::string> Ids, recoverJobs(Db));
  for (const std::string &Id : Ids) {
    ASSIGN_OR_RETURN(v1::Job Job, getJob(Db, Id));
    absl::StatusOr<ResultKeys> Keys =
        prepare(*Job.mutable_request(), /*HasStoredModule=*/true);
    // Its plugin is no longer allowed. Any other failure shows in its turn.
    if (absl::IsPermissionDenied(Keys.status()))
      RETURN_IF_ERROR(giveUp(Db, Id, Keys.status()));
    enqueue(Id, Keys.ok() ? reusable({Job, *Keys}) : KeyList());
  }
  return absl::OkStatus();
}

absl::Status Scheduler::checkSandbox() {
  v1::Request Probe;
  Probe.mutable_inquiry()->set_list_known_passes(true);
  // Without a worker there is nothing to ask, and each job is refused alike.
  absl::StatusOr<v1::Report> Answer =
      tryOut(Probe, {[](const Socket &) {},
                     [](const v1::Progress &) { return true; }});
  if (Answer.ok() && Answer->error().starts_with(NoSandbox))
    return absl::InternalError(Answer->error());
  return absl::OkStatus();
}

bool Scheduler::drain() { return Threads.close(); }

absl::Status Scheduler::checkOpen() const {
  return Threads.isClosed() ? absl::UnavailableError("it is stopping")
                            : absl::OkStatus();
}

absl::Status Scheduler::checkRoom() {
  RETURN_IF_ERROR(checkOpen());
  if (Threads.waiting() < Config.Max.Queue)
    return absl::OkStatus();
  return busyError(fmt::format(
      "the queue is at its limit of {} jobs (passblamed --max-queue)",
      Config.Max.Queue));
}

absl::Status Scheduler::vet(v1::Request &Request, bool HasStoredModule) {
  std::vector<v1::File *> Files;
  if (HasStoredModule)
    Files.push_back(Request.mutable_module());
  for (v1::File &File : *Request.mutable_side_files())
    Files.push_back(&File);
  for (v1::File *File : Files) {
    ASSIGN_OR_RETURN(uint64_t Size, claimFile(Db, File->sha256()));
    File->set_size(Size);
  }
  return normalize(Request, Config);
}

absl::StatusOr<ResultKeys> Scheduler::prepare(v1::Request &Request,
                                              bool HasStoredModule) {
  RETURN_IF_ERROR(vet(Request, HasStoredModule));
  RETURN_IF_ERROR(checkTimeAndMemory(Request, Config.Max));
  ASSIGN_OR_RETURN(v1::Toolchain Toolchain, Pool.describe(Request.llvm()));
  Request.set_llvm(Toolchain.name());
  return resultKeys(Request, Toolchain);
}

absl::Status Scheduler::admitImported(v1::Job &Job,
                                      const std::string &Submitter) {
  Job.set_submitter(Submitter);
  return vet(*Job.mutable_request(), /*HasStoredModule=*/true);
}

absl::StatusOr<Scheduler::Ticket>
Scheduler::admit(const v1::SubmitRequest &Submission,
                 const std::string &Submitter) {
  if (Submission.request().has_inquiry() || Submission.request().hasty())
    return absl::InvalidArgumentError("inquiry and hasty are for Try only");
  RETURN_IF_ERROR(checkLabels(Submission.labels()));
  Ticket Made;
  if (!Submission.idempotency_key().empty())
    Made.Job.set_id(jobId(Submission, Submitter));
  Made.Job.set_submitter(Submitter);
  *Made.Job.mutable_request() = Submission.request();
  *Made.Job.mutable_labels() = Submission.labels();
  Made.Job.set_no_cache(Submission.no_cache());
  ASSIGN_OR_RETURN(Made.Keys, prepare(*Made.Job.mutable_request(),
                                      /*HasStoredModule=*/true));
  return Made;
}

Scheduler::KeyList Scheduler::reusable(const Ticket &Admitted) {
  // A person who asks for the output gets a run, but a pipe in a sweep need
  // not.
  if (Admitted.Job.no_cache() ||
      (Admitted.Job.request().keep_output() && !Admitted.OnSweepJobEnd))
    return {};
  return {Admitted.Keys.ForAnyName, Admitted.Keys.ForThisName};
}

absl::StatusOr<v1::Job>
Scheduler::add(const v1::Job &New,
               const std::function<void(const std::string &)> &IfNew) {
  absl::StatusOr<std::string> Id = addJob(Db, New);
  if (absl::IsAlreadyExists(Id.status()))
    return get(New.id());
  RETURN_IF_ERROR(Id.status());
  IfNew(*Id);
  return get(*Id);
}

absl::StatusOr<v1::Job> Scheduler::submit(const Ticket &Admitted) {
  KeyList Reusable = reusable(Admitted);
  // A sweep has a window of its own, and a retry needs no room.
  if (absl::Status Room = checkRoom(); !Room.ok() && !Admitted.OnSweepJobEnd) {
    absl::StatusOr<v1::Job> Earlier = get(Admitted.Job.id());
    return Earlier.ok() ? Earlier : Room;
  }
  return add(Admitted.Job, [&](const std::string &Id) {
    // Whatever fails here fails again in the job's turn, and is recorded then.
    if (!Reusable.empty() && reuseResult(Db, Id, Reusable).value_or(false))
      announce(Id);
    else
      enqueue(Id, Reusable, Admitted.OnSweepJobEnd);
  });
}

absl::StatusOr<v1::Job> Scheduler::record(const v1::RecordRequest &Found,
                                          const std::string &Submitter) {
  v1::Report Report = Found.report();
  // Only a worker's word counts for anything that a worker can check.
  if (Report.findings_size() != 1 ||
      Report.findings(0).kind() != v1::FINDING_KIND_MISCOMPILE)
    return absl::InvalidArgumentError("only a miscompile can be recorded");
  v1::SubmitRequest Submission;
  *Submission.mutable_request() = Found.request();
  Submission.set_no_cache(true);
  Submission.set_idempotency_key(Found.idempotency_key());
  ASSIGN_OR_RETURN(Ticket Made, admit(Submission, Submitter));
  nameFindings(Report, Made.Keys.ForThisName + Report.findings(0).message());
  Report.set_verdict(v1::VERDICT_FINDING);
  *Made.Job.mutable_report() = std::move(Report);
  return add(Made.Job, [&](const std::string &Id) { announce(Id); });
}

void Scheduler::enqueue(const std::string &Id, const KeyList &Reusable,
                        const std::function<void()> &OnSweepJobEnd) {
  {
    std::scoped_lock Lock(Mutex);
    Open[Id];
  }
  auto Turn = [=, this](const std::stop_token &Stop) {
    // A job that the daemon's exit cuts short runs after its restart.
    if (Stop.stop_requested())
      return;
    runToVerdict(Id, Reusable, Stop);
    announce(Id);
    if (OnSweepJobEnd)
      OnSweepJobEnd();
  };
  Threads.add(Turn, OnSweepJobEnd != nullptr, Id);
}

void Scheduler::runToVerdict(const std::string &Id, const KeyList &Reusable,
                             const std::stop_token &Stop) {
  absl::Status Ran = run(Id, Reusable, Stop);
  // The job was promised, so it outwaits a full disk or another's long write.
  while (isBusy(Ran) && !Config.isEmbedded()) {
    std::unique_lock Lock(Mutex);
    if (Unrecorded.try_emplace(Id, Ran).second)
      spdlog::error("job={} {}", Id, std::string(Ran.message()));
    Finished.wait_for(Lock, Stop, std::chrono::seconds(1),
                      [] { return false; });
    if (Stop.stop_requested())
      return;
    Lock.unlock();
    Ran = run(Id, Reusable, Stop);
  }
  bool IsSettled =
      Ran.ok() || absl::IsCancelled(Ran) || giveUp(Db, Id, Ran).ok();
  std::scoped_lock Lock(Mutex);
  if (IsSettled)
    Unrecorded.erase(Id);
  else
    Unrecorded[Id] = Ran;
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
    Open[Id] = Now;
    return !Stop.stop_requested() && !(Stored.ok() && Stored->has_report());
  };
  // A plugin may be rebuilt while the job runs.
  auto PluginsBefore = pluginHashes(Job.request());
  ASSIGN_OR_RETURN(Dispatched Done, dispatch(Config, Pool, Db, Job.request(),
                                             With, Threads.isHalfIdle()));

  v1::Report &Report = *Done.Answer.mutable_report();
  if (Report.has_output()) {
    ASSIGN_OR_RETURN(*Report.mutable_output(), Output.finish());
  }
  ASSIGN_OR_RETURN(ResultKeys Keys, resultKeys(Job.request(), Done.Toolchain));
  const std::string &Key =
      Done.Answer.depends_on_name() ? Keys.ForThisName : Keys.ForAnyName;
  nameFindings(Report, Key);
  bool IsReusable = Done.Answer.reusable() && PluginsBefore.ok() &&
                    *PluginsBefore == Keys.PluginHashes;
  return finishJob(Db, Id, Report,
                   IsReusable ? std::optional(Key) : std::nullopt);
}

void Scheduler::announce(const std::string &Id) {
  {
    std::scoped_lock Lock(Mutex);
    Open.erase(Id);
  }
  Finished.notify_all();
  if (Config.isEmbedded())
    return;
  absl::StatusOr<v1::Job> Job = get(Id);
  if (!Job.ok())
    spdlog::error("job={} {}", Id, std::string(Job.status().message()));
  if (!Job.ok() || !Job->has_report())
    return;
  metrics::countJob(*Job);
  spdlog::info("job={} llvm={} verdict={} findings={} cached={} ms={} "
               "path=\"{}\" by=\"{}\"",
               Id, Job->request().llvm(), spell(Job->report().verdict()),
               Job->report().findings_size(), Job->report().cached(),
               google::protobuf::util::TimeUtil::DurationToMilliseconds(
                   Job->finished_at() - Job->created_at()),
               visible(absl::Utf8SafeCEscape(Job->report().path())),
               absl::CEscape(Job->submitter()));
}

absl::StatusOr<v1::Job> Scheduler::get(const std::string &Id) {
  ASSIGN_OR_RETURN(v1::Job Job, getJob(Db, Id));
  if (Job.has_report())
    return Job;
  {
    std::scoped_lock Lock(Mutex);
    if (Unrecorded.contains(Job.id()))
      return Unrecorded[Job.id()];
    if (auto Ours = Open.find(Job.id()); Ours != Open.end()) {
      if (Ours->second)
        *Job.mutable_progress() = *Ours->second;
      return Job;
    }
  }
  cancelAbandonedJobs(Db);
  return getJob(Db, Job.id());
}

absl::StatusOr<v1::Job> Scheduler::cancel(const std::string &Id) {
  ASSIGN_OR_RETURN(v1::Job Job, getJob(Db, Id));
  RETURN_IF_ERROR(cancelJob(Db, Job.id()));
  // Its turn finds it finished, and only says so.
  if (Slots::Task Turn = Threads.withdraw(Job.id()))
    Turn({});
  return get(Job.id());
}

absl::Status
Scheduler::follow(const std::string &Id,
                  const std::function<bool(const v1::Job &)> &Take) {
  std::string FullId = Id;
  while (true) {
    std::unique_lock Lock(Mutex);
    bool WasOurs = Open.contains(FullId);
    Lock.unlock();
    ASSIGN_OR_RETURN(v1::Job Job, get(FullId));
    FullId = Job.id();
    if (!Take(Job) || Job.has_report())
      return absl::OkStatus();
    if (!WasOurs && isOrphaned(Db, FullId).value_or(false))
      return absl::InternalError(
          "nothing is running job " + FullId +
          "; it goes on when passblamed is started on this database");
    Lock.lock();
    Finished.wait_for(Lock, std::chrono::milliseconds(200),
                      [&] { return WasOurs != Open.contains(FullId); });
  }
}

absl::StatusOr<v1::Report> Scheduler::tryOut(v1::Request Request,
                                             const Exchange &With) {
  RETURN_IF_ERROR(checkRoom());
  RETURN_IF_ERROR(
      prepare(Request, /*HasStoredModule=*/!With.SendModule).status());
  auto Promise = std::make_shared<std::promise<absl::StatusOr<Dispatched>>>();
  auto Result = Promise->get_future();
  Threads.add([&, Promise](const std::stop_token &Stop) {
    Promise->set_value(
        Stop.stop_requested()
            ? absl::UnavailableError("it is stopping")
            : dispatch(Config, Pool, Db, Request, With, Threads.isHalfIdle()));
  });
  ASSIGN_OR_RETURN(Dispatched Done, Result.get());
  Done.Answer.mutable_report()->set_path(Request.module().name());
  return Done.Answer.report();
}

} // namespace passblame
