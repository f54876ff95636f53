#include "server/SweepRun.h"

#include "server/Entries.h"
#include "server/Scheduler.h"
#include "storage/SweepQueries.h"
#include "storage/Sweeps.h"

#include <algorithm>

namespace passblame {
namespace {

using Clock = std::chrono::steady_clock;

/// The positions of inputs of which a job has ended. Jobs can outlive a sweep,
/// so they share it.
struct EndedJobs {
  std::mutex Mutex;
  std::condition_variable Added;
  std::vector<uint32_t> Positions;
};

class SweepRun {
public:
  SweepRun(ServerState &State, const v1::SweepStart &Start,
           const Attempt &Current, const SweepLink &Client)
      : State(State), Start(Start), Current(Current), Client(Client),
        IsReceived(Start.sweep().inputs()) {}

  /// Returns whether the shard has accounted for all its inputs.
  absl::StatusOr<bool> run() {
    using namespace std::chrono_literals;
    // The default is twice the slots, so that each slot has its next job ready.
    size_t Window =
        Start.max_inputs() ? Start.max_inputs() : 2 * State.Threads.size();
    Progress.set_sweep(Current.SweepId);
    Progress.set_resumes(Current.Resumes);
    for (bool IsOpen = true; IsOpen || !InProgress.empty();) {
      RETURN_IF_ERROR(
          collect(IsOpen && InProgress.size() < Window ? 0ms : 200ms));
      Progress.set_wants_input(IsOpen && InProgress.size() < Window);
      RETURN_IF_ERROR(report(/*IsLast=*/false));
      if (!Progress.wants_input())
        continue;
      v1::SweepStep Step;
      IsOpen = Client.Read(Step);
      if (IsOpen)
        RETURN_IF_ERROR(accept(Step.input()));
    }
    Progress.set_wants_input(false);
    RETURN_IF_ERROR(report(/*IsLast=*/true));
    for (size_t At = Current.Shard.index(); At < IsReceived.size();
         At += Start.sweep().shard_count())
      if (!IsReceived[At])
        return false;
    return true;
  }

  void cancelJobs() {
    for (const auto &[Position, Input] : InProgress)
      for (const v1::Entry &Entry : Input.Entries.entries())
        if (Entry.has_job() && !Entry.verdict())
          stopJob(State, Entry.job().id()).IgnoreError();
  }

private:
  struct PendingInput {
    v1::EntryList Entries;
    /// The entries that an earlier attempt at the shard has stored.
    v1::EntryList Earlier;
  };

  /// An entry is reported once it is on the disk. One flush serves for many.
  absl::Status report(bool IsLast) {
    using namespace std::chrono_literals;
    // A client may accept no message above 4 MiB.
    constexpr int MaxBatch = 100;
    if (!Unreported.empty() && (IsLast || Unreported.size() >= MaxBatch ||
                                Clock::now() - LastSync > 200ms)) {
      RETURN_IF_ERROR(State.Db.sync());
      LastSync = Clock::now();
      Progress.mutable_finished()->Swap(&Unreported);
    }
    if (!Client.Write(Progress))
      return absl::CancelledError("the sweep was interrupted");
    Progress.clear_finished();
    return absl::OkStatus();
  }

  absl::Status accept(const v1::EntryList &Input) {
    RETURN_IF_ERROR(checkInput(Input, Start));
    uint32_t Position = Input.entries(0).position();
    if (IsReceived[Position])
      return absl::InvalidArgumentError("an input was sent twice");
    IsReceived[Position] = true;
    PendingInput &New = InProgress[Position] = {Input};
    for (v1::Entry &Entry : *New.Entries.mutable_entries())
      if (isRecorded(Entry))
        RETURN_IF_ERROR(takeRecorded(Entry, New.Entries));
      else if (Entry.has_job())
        RETURN_IF_ERROR(
            admitImported(State, *Entry.mutable_job(), Client.Submitter));
    if (Current.Resumes) {
      v1::Page One;
      One.set_size(1);
      One.set_token(std::to_string(Position));
      ASSIGN_OR_RETURN(New.Earlier, listEntries(State.Db, One, Current.SweepId,
                                                std::nullopt));
    }
    return advance(Position);
  }

  /// Waits at most \p Timeout for a job to end, and advances the inputs of all
  /// jobs that have ended.
  absl::Status collect(std::chrono::milliseconds Timeout) {
    std::unique_lock Lock(Ended->Mutex);
    Ended->Added.wait_for(Lock, Timeout,
                          [&] { return !Ended->Positions.empty(); });
    std::vector<uint32_t> Positions = std::exchange(Ended->Positions, {});
    Lock.unlock();
    for (uint32_t Position : Positions)
      if (InProgress.contains(Position))
        RETURN_IF_ERROR(advance(Position));
    return absl::OkStatus();
  }

  /// Takes each entry of an input as far as it can go, and stores them once all
  /// have their verdicts.
  absl::Status advance(uint32_t Position) {
    PendingInput &Input = InProgress.at(Position);
    for (v1::Entry &Entry : *Input.Entries.mutable_entries()) {
      if (Entry.verdict())
        continue;
      if (Entry.has_job()) {
        ASSIGN_OR_RETURN(*Entry.mutable_job(),
                         State.Tracker.get(Entry.job().id()));
      } else if (!Entry.has_source() ||
                 takeModule(Entry, Input.Entries.entries(
                                       static_cast<int>(Entry.source())))) {
        RETURN_IF_ERROR(submit(Entry, Input));
      }
      if (Entry.job().has_report())
        takeVerdict(Entry, Start.sweep().lit());
    }
    if (!std::ranges::all_of(Input.Entries.entries(), &v1::Entry::verdict))
      return absl::OkStatus();

    RETURN_IF_ERROR(storeEntries(State.Db, Current, Input.Entries));
    for (v1::Entry &Entry : *Input.Entries.mutable_entries()) {
      Entry.clear_work();
      *Unreported.Add() = std::move(Entry);
    }
    InProgress.erase(Position);
    return absl::OkStatus();
  }

  absl::Status takeRecorded(v1::Entry &Entry, const v1::EntryList &Input) {
    ASSIGN_OR_RETURN(v1::Job Job, State.Tracker.get(Entry.job().id()));
    if (!Job.has_report() || Job.submitter() != Client.Submitter)
      return absl::InvalidArgumentError(
          "an entry names a job that is unfinished, or not its client's");
    Entry.set_subject(subjectOf(
        Job.request(),
        Entry.has_source()
            ? Input.entries(static_cast<int>(Entry.source())).subject()
            : ""));
    *Entry.mutable_job() = std::move(Job);
    return absl::OkStatus();
  }

  absl::Status submit(v1::Entry &Entry, const PendingInput &Input) {
    v1::SubmitRequest Submission;
    *Submission.mutable_request() = Entry.request();
    *Submission.mutable_labels() = Start.sweep().labels();
    Submission.set_no_cache(Start.no_cache());
    absl::StatusOr<AdmittedJob> Admitted =
        admitJob(State, Submission, Client.Submitter);
    // An input that exceeds a limit does not end the sweep.
    if (absl::IsResourceExhausted(Admitted.status()) &&
        !isBusy(Admitted.status())) {
      Entry.set_verdict(v1::VERDICT_INVALID_INPUT);
      Entry.set_reason(std::string(Admitted.status().message()));
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(Admitted.status());
    Entry.set_subject(subjectOf(Admitted->Job.request(), Entry.subject()));
    Entry.set_key(Admitted->Keys.ForThisName);

    // A resumed sweep reuses even a hang, which the result cache would not.
    for (const v1::Entry &Old : Input.Earlier.entries())
      if (Old.key() == Entry.key() && Old.has_job() &&
          Old.verdict() != v1::VERDICT_INCONCLUSIVE) {
        *Entry.mutable_job() = Old.job();
        return absl::OkStatus();
      }
    auto OnEnd = [Shared = Ended, Position = Entry.position()] {
      std::scoped_lock Lock(Shared->Mutex);
      Shared->Positions.push_back(Position);
      Shared->Added.notify_one();
    };
    ASSIGN_OR_RETURN(*Entry.mutable_job(), submitJob(State, *Admitted, OnEnd));
    return absl::OkStatus();
  }

  ServerState &State;
  const v1::SweepStart &Start;
  const Attempt &Current;
  const SweepLink &Client;
  std::vector<bool> IsReceived;
  std::map<uint32_t, PendingInput> InProgress;
  std::shared_ptr<EndedJobs> Ended = std::make_shared<EndedJobs>();
  v1::SweepProgress Progress;
  google::protobuf::RepeatedPtrField<v1::Entry> Unreported;
  Clock::time_point LastSync;
};

} // namespace

static absl::Status holdUntilStreamEnds(Database &Db,
                                        const v1::SweepStart &Start,
                                        const SweepLink &Client) {
  ASSIGN_OR_RETURN(Attempt Hold,
                   holdSweep(Db, Start.sweep(), Start.baseline()));
  v1::SweepProgress Only;
  Only.set_sweep(Hold.SweepId);
  Only.set_wants_input(true);
  v1::SweepStep Ignored;
  if (Client.Write(Only))
    Client.Read(Ignored);
  return releaseSweep(Db, Hold);
}

absl::Status runSweep(ServerState &State, const SweepLink &Client) {
  v1::SweepStep First;
  Client.Read(First);
  const v1::SweepStart &Start = First.start();
  RETURN_IF_ERROR(checkStart(Start));
  RETURN_IF_ERROR(checkOpen(State));
  if (Start.only_holds())
    return holdUntilStreamEnds(State.Db, Start, Client);
  ASSIGN_OR_RETURN(
      Attempt Current,
      beginShard(State.Db, Start.sweep(), Start.shard(), Start.baseline()));
  if (Current.Shard.state() == v1::SWEEP_STATE_COMPLETE) {
    v1::SweepProgress Only;
    Only.set_sweep(Current.SweepId);
    Only.set_is_stored(true);
    Client.Write(Only);
    return absl::OkStatus();
  }

  SweepRun Run(State, Start, Current, Client);
  absl::StatusOr<bool> IsComplete = Run.run();
  Run.cancelJobs();
  absl::Status Ended = endShard(State.Db, Current, IsComplete.value_or(false));
  return IsComplete.ok() ? Ended : IsComplete.status();
}

} // namespace passblame
