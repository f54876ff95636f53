#include "server/Scheduler.h"

#include "server/JobRun.h"
#include "storage/Files.h"
#include "storage/Jobs.h"
#include "storage/Queries.h"

namespace passblame {

static KeyList reusableKeys(const AdmittedJob &Admitted, bool IsOfSweep) {
  // A person who asks for the output gets a fresh run. A sweep only pipes the
  // output into another job, so a stored one will do.
  bool NeedsRun = Admitted.Job.request().keep_output() && !IsOfSweep;
  if (NeedsRun || Admitted.Job.no_cache())
    return {};
  return {Admitted.Keys.ForAnyName, Admitted.Keys.ForThisName};
}

static void enqueue(ServerState &State, const std::string &Id,
                    const KeyList &Reusable,
                    const std::function<void()> &OnSweepJobEnd = nullptr) {
  State.Tracker.add(Id);
  auto Task = [=, &State](const std::stop_token &Stop) {
    // A job that the daemon's exit cuts short runs after its restart.
    if (Stop.stop_requested())
      return;
    runJob(State, Id, Reusable, Stop);
    State.Tracker.finish(Id);
    if (OnSweepJobEnd)
      OnSweepJobEnd();
  };
  State.Threads.add(Task, OnSweepJobEnd != nullptr, Id);
}

/// Stores \p Job and calls \p IfNew with its ID, unless it is stored already.
static absl::StatusOr<v1::Job>
storeOnce(ServerState &State, const v1::Job &Job,
          const std::function<void(const std::string &)> &IfNew) {
  absl::StatusOr<std::string> Id = addJob(State.Db, Job);
  if (absl::IsAlreadyExists(Id.status()))
    return State.Tracker.get(Job.id());
  RETURN_IF_ERROR(Id.status());
  IfNew(*Id);
  return State.Tracker.get(*Id);
}

absl::StatusOr<v1::Job> submitJob(ServerState &State,
                                  const AdmittedJob &Admitted,
                                  const std::function<void()> &OnSweepJobEnd) {
  bool IsOfSweep = OnSweepJobEnd != nullptr;
  // A sweep limits its own jobs, and a retry needs no room.
  if (absl::Status Room = checkRoom(State); !Room.ok() && !IsOfSweep) {
    absl::StatusOr<v1::Job> Earlier = State.Tracker.get(Admitted.Job.id());
    return Earlier.ok() ? Earlier : Room;
  }
  KeyList Reusable = reusableKeys(Admitted, IsOfSweep);
  return storeOnce(State, Admitted.Job, [&](const std::string &Id) {
    // Whatever fails here fails again when the job runs, and is recorded then.
    if (!Reusable.empty() &&
        reuseResult(State.Db, Id, Reusable).value_or(false))
      State.Tracker.finish(Id);
    else
      enqueue(State, Id, Reusable, OnSweepJobEnd);
  });
}

absl::StatusOr<v1::Job> recordJob(ServerState &State, const v1::Job &Finished) {
  return storeOnce(State, Finished,
                   [&](const std::string &Id) { State.Tracker.finish(Id); });
}

absl::StatusOr<v1::Job> stopJob(ServerState &State, const std::string &Id) {
  ASSIGN_OR_RETURN(v1::Job Job, getJob(State.Db, Id));
  RETURN_IF_ERROR(cancelJob(State.Db, Job.id()));
  // The task finds its job finished, and only tells those who wait for it.
  if (Slots::Task Task = State.Threads.withdraw(Job.id()))
    Task({});
  return State.Tracker.get(Job.id());
}

absl::Status resumeJobs(ServerState &State) {
  // If this fails, gc removes the files later.
  v1::Garbage Removed;
  removeAbandonedFiles(State.Db, Removed).IgnoreError();
  ASSIGN_OR_RETURN(std::vector<std::string> Ids, recoverJobs(State.Db));
  for (const std::string &Id : Ids) {
    ASSIGN_OR_RETURN(v1::Job Job, getJob(State.Db, Id));
    absl::StatusOr<ResultKeys> Keys =
        admitRequest(State, *Job.mutable_request());
    // A job must not run if its plugin is no longer allowed. Any other failure
    // is recorded when the job runs.
    if (absl::IsPermissionDenied(Keys.status()))
      RETURN_IF_ERROR(failJob(State.Db, Id, Keys.status()));
    enqueue(State, Id,
            Keys.ok() ? reusableKeys({Job, *Keys}, /*IsOfSweep=*/false)
                      : KeyList());
  }
  return absl::OkStatus();
}

} // namespace passblame
