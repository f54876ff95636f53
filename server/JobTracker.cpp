#include "server/JobTracker.h"

#include "server/Metrics.h"
#include "storage/Jobs.h"
#include "storage/Queries.h"
#include "support/text/EnumNames.h"
#include "support/text/Strings.h"

#include <absl/strings/escaping.h>
#include <google/protobuf/util/time_util.h>
#include <spdlog/spdlog.h>

namespace passblame {

void JobTracker::add(const std::string &Id) {
  std::scoped_lock Lock(Mutex);
  Active.try_emplace(Id);
}

void JobTracker::setProgress(const std::string &Id, const v1::Progress &Now) {
  std::scoped_lock Lock(Mutex);
  Active[Id] = Now;
}

void JobTracker::setStoreError(const std::string &Id,
                               const absl::Status &Error) {
  std::scoped_lock Lock(Mutex);
  if (Error.ok())
    StoreErrors.erase(Id);
  else
    StoreErrors[Id] = Error;
}

void JobTracker::finish(const std::string &Id) {
  {
    std::scoped_lock Lock(Mutex);
    Active.erase(Id);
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
               escapeControls(absl::Utf8SafeCEscape(Job->report().path())),
               absl::CEscape(Job->submitter()));
}

absl::StatusOr<v1::Job> JobTracker::get(const std::string &Id) {
  ASSIGN_OR_RETURN(v1::Job Job, getJob(Db, Id));
  if (Job.has_report())
    return Job;
  {
    std::scoped_lock Lock(Mutex);
    if (StoreErrors.contains(Job.id()))
      return StoreErrors[Job.id()];
    if (auto Ours = Active.find(Job.id()); Ours != Active.end()) {
      if (Ours->second)
        *Job.mutable_progress() = *Ours->second;
      return Job;
    }
  }
  // The job has just finished, or belongs to a process that may have died.
  cancelAbandonedJobs(Db);
  return getJob(Db, Job.id());
}

absl::Status
JobTracker::follow(const std::string &Id,
                   const std::function<bool(const v1::Job &)> &Take) {
  std::string FullId = Id;
  while (true) {
    std::unique_lock Lock(Mutex);
    bool WasOurs = Active.contains(FullId);
    Lock.unlock();
    ASSIGN_OR_RETURN(v1::Job Job, get(FullId));
    FullId = Job.id();
    if (!Take(Job) || Job.has_report())
      return absl::OkStatus();
    if (!WasOurs && isOrphaned(Db, FullId).value_or(false))
      return absl::InternalError(
          "no process is running job " + FullId +
          "; it continues when passblamed is started on this database");
    Lock.lock();
    Finished.wait_for(Lock, std::chrono::milliseconds(200),
                      [&] { return WasOurs != Active.contains(FullId); });
  }
}

} // namespace passblame
