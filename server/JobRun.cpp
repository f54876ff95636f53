#include "server/JobRun.h"

#include "server/Dispatch.h"
#include "server/Keys.h"
#include "storage/Files.h"
#include "storage/Jobs.h"
#include "storage/Queries.h"
#include "support/process/Sleep.h"
#include "support/text/Reasons.h"

#include <spdlog/spdlog.h>

namespace passblame {

absl::Status failJob(Database &Db, const std::string &Id,
                     const absl::Status &Why) {
  v1::Report Report;
  setReason(Report, makeReason(v1::REASON_NOT_RUN,
                               {{"detail", std::string(Why.message())}}));
  return finishJob(Db, Id, Report, std::nullopt);
}

static absl::Status runOnce(ServerState &State, const std::string &Id,
                            const KeyList &Reusable,
                            const std::stop_token &Stop) {
  Database &Db = State.Db;
  ASSIGN_OR_RETURN(bool Started, startJob(Db, Id));
  if (!Started)
    return absl::OkStatus();
  ASSIGN_OR_RETURN(v1::Job Job, getJob(Db, Id));
  // An equal job may have finished while this one waited.
  ASSIGN_OR_RETURN(bool Reused, reuseResult(Db, Id, Reusable));
  if (Reused)
    return absl::OkStatus();

  FileWriter Output(Db);
  TaskStreams Streams;
  Streams.OnOutput = [&](std::string_view Bytes) {
    return Output.append(Bytes);
  };
  Streams.OnProgress = [&](const v1::Progress &Now) {
    absl::StatusOr<v1::Job> Stored = getJob(Db, Id);
    bool IsCancelled = Stored.ok() && Stored->has_report();
    State.Tracker.setProgress(Id, Now);
    return !IsCancelled && !Stop.stop_requested();
  };
  // A plugin may be rebuilt while the job runs.
  auto PluginsBefore = pluginHashes(Job.request());
  ASSIGN_OR_RETURN(TaskResult Done, dispatch(State, Job.request(), Streams));

  v1::Report &Report = *Done.Answer.mutable_report();
  if (Report.has_output()) {
    ASSIGN_OR_RETURN(*Report.mutable_output(), Output.finish());
  }
  ASSIGN_OR_RETURN(ResultKeys Keys, resultKeys(Job.request(), Done.Toolchain));
  const std::string &Key =
      Done.Answer.depends_on_name() ? Keys.ForThisName : Keys.ForAnyName;
  setFindingIds(Report, Key);
  bool IsReusable = Done.Answer.reusable() && PluginsBefore.ok() &&
                    *PluginsBefore == Keys.PluginHashes;
  return finishJob(Db, Id, Report,
                   IsReusable ? std::optional(Key) : std::nullopt);
}

void runJob(ServerState &State, const std::string &Id, const KeyList &Reusable,
            const std::stop_token &Stop) {
  absl::Status Ran = runOnce(State, Id, Reusable, Stop);
  // A daemon has promised to run the job, so it waits for a full disk or for
  // another process's long write to pass.
  if (isBusy(Ran) && !State.Config.isEmbedded()) {
    State.Tracker.setStoreError(Id, Ran);
    spdlog::error("job={} {}", Id, std::string(Ran.message()));
    while (isBusy(Ran)) {
      if (!sleepUnlessStopped(Stop, std::chrono::seconds(1)))
        return;
      Ran = runOnce(State, Id, Reusable, Stop);
    }
  }
  bool IsStored =
      Ran.ok() || absl::IsCancelled(Ran) || failJob(State.Db, Id, Ran).ok();
  State.Tracker.setStoreError(Id, IsStored ? absl::OkStatus() : Ran);
}

} // namespace passblame
