#include "server/SweepRun.h"

#include "server/Entries.h"
#include "storage/SweepQueries.h"
#include "storage/Sweeps.h"

#include <algorithm>

namespace passblame {
namespace {

using Clock = std::chrono::steady_clock;

/// The positions of inputs of which a job has ended. Jobs can outlive a sweep,
/// so they share it.
struct Mailbox {
  std::mutex Mutex;
  std::condition_variable Filled;
  std::vector<uint32_t> Positions;
};

class SweepRun {
public:
  SweepRun(Database &Db, Scheduler &Jobs, const v1::SweepStart &Start,
           const Attempt &Try, const SweepLink &Client)
      : Db(Db), Jobs(Jobs), Start(Start), Try(Try), Client(Client),
        IsReceived(Start.sweep().inputs()) {}

  /// Whether the shard has accounted for all its inputs.
  absl::StatusOr<bool> run() {
    using namespace std::chrono_literals;
    // Twice the slots, so that each has its next job ready.
    size_t Window = Start.max_inputs() ? Start.max_inputs() : 2 * Jobs.slots();
    Progress.set_sweep(Try.SweepId);
    Progress.set_resumes(Try.Resumes);
    for (bool IsOpen = true; IsOpen || !AtWork.empty();) {
      RETURN_IF_ERROR(collect(IsOpen && AtWork.size() < Window ? 0ms : 200ms));
      Progress.set_wants_input(IsOpen && AtWork.size() < Window);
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
    for (size_t At = Try.Shard.index(); At < IsReceived.size();
         At += Start.sweep().shard_count())
      if (!IsReceived[At])
        return false;
    return true;
  }

  void cancelJobs() {
    for (const auto &[Position, Input] : AtWork)
      for (const v1::Entry &Entry : Input.Now.entries())
        if (Entry.has_job() && !Entry.verdict())
          Jobs.cancel(Entry.job().id()).IgnoreError();
  }

private:
  struct Work {
    v1::EntryList Now;
    /// What an earlier try has stored.
    v1::EntryList Earlier;
  };

  /// An entry is reported once it is on the disk. One flush serves for many.
  absl::Status report(bool IsLast) {
    using namespace std::chrono_literals;
    // A client may accept no message above 4 MiB.
    constexpr int MaxBatch = 100;
    if (!Unreported.empty() && (IsLast || Unreported.size() >= MaxBatch ||
                                Clock::now() - LastSync > 200ms)) {
      RETURN_IF_ERROR(Db.sync());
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
    Work &New = AtWork[Position] = {Input};
    for (v1::Entry &Entry : *New.Now.mutable_entries())
      if (Entry.has_job())
        RETURN_IF_ERROR(
            Jobs.admitImported(*Entry.mutable_job(), Client.Submitter));
    if (Try.Resumes) {
      v1::Page One;
      One.set_size(1);
      One.set_token(std::to_string(Position));
      ASSIGN_OR_RETURN(New.Earlier,
                       listEntries(Db, One, Try.SweepId, std::nullopt));
    }
    return advance(Position);
  }

  absl::Status collect(std::chrono::milliseconds Patience) {
    std::unique_lock Lock(Ended->Mutex);
    Ended->Filled.wait_for(Lock, Patience,
                           [&] { return !Ended->Positions.empty(); });
    std::vector<uint32_t> Positions = std::exchange(Ended->Positions, {});
    Lock.unlock();
    for (uint32_t Position : Positions)
      if (AtWork.contains(Position))
        RETURN_IF_ERROR(advance(Position));
    return absl::OkStatus();
  }

  /// Takes each entry of an input as far as it can go, and stores them once all
  /// have their verdicts.
  absl::Status advance(uint32_t Position) {
    Work &Input = AtWork.at(Position);
    for (v1::Entry &Entry : *Input.Now.mutable_entries()) {
      if (Entry.verdict())
        continue;
      if (Entry.has_job()) {
        ASSIGN_OR_RETURN(*Entry.mutable_job(), Jobs.get(Entry.job().id()));
      } else if (!Entry.has_source() ||
                 takeModule(Entry, Input.Now.entries(
                                       static_cast<int>(Entry.source())))) {
        RETURN_IF_ERROR(submit(Entry, Input));
      }
      if (Entry.job().has_report())
        takeVerdict(Entry, Start.sweep().lit());
    }
    if (!std::ranges::all_of(Input.Now.entries(), &v1::Entry::verdict))
      return absl::OkStatus();

    RETURN_IF_ERROR(storeEntries(Db, Try, Input.Now));
    for (v1::Entry &Entry : *Input.Now.mutable_entries()) {
      Entry.clear_work();
      *Unreported.Add() = std::move(Entry);
    }
    AtWork.erase(Position);
    return absl::OkStatus();
  }

  absl::Status submit(v1::Entry &Entry, const Work &Input) {
    v1::SubmitRequest Submission;
    *Submission.mutable_request() = Entry.request();
    *Submission.mutable_labels() = Start.sweep().labels();
    Submission.set_no_cache(Start.no_cache());
    absl::StatusOr<Scheduler::Ticket> Ticket =
        Jobs.admit(Submission, Client.Submitter);
    if (absl::IsResourceExhausted(Ticket.status()) &&
        !isBusy(Ticket.status())) {
      Entry.set_verdict(v1::VERDICT_INVALID_INPUT);
      Entry.set_reason(std::string(Ticket.status().message()));
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(Ticket.status());
    Entry.set_subject(subjectOf(Ticket->Job.request(), Entry.subject()));
    Entry.set_key(Ticket->Keys.ForThisName);

    // This keeps even a hang, which the store would not reuse.
    for (const v1::Entry &Old : Input.Earlier.entries())
      if (Old.key() == Entry.key() && Old.has_job() &&
          Old.verdict() != v1::VERDICT_INCONCLUSIVE) {
        *Entry.mutable_job() = Old.job();
        return absl::OkStatus();
      }
    Ticket->OnSweepJobEnd = [Box = Ended, Position = Entry.position()] {
      std::scoped_lock Lock(Box->Mutex);
      Box->Positions.push_back(Position);
      Box->Filled.notify_one();
    };
    ASSIGN_OR_RETURN(*Entry.mutable_job(), Jobs.submit(*Ticket));
    return absl::OkStatus();
  }

  Database &Db;
  Scheduler &Jobs;
  const v1::SweepStart &Start;
  const Attempt &Try;
  const SweepLink &Client;
  std::vector<bool> IsReceived;
  std::map<uint32_t, Work> AtWork;
  std::shared_ptr<Mailbox> Ended = std::make_shared<Mailbox>();
  v1::SweepProgress Progress;
  google::protobuf::RepeatedPtrField<v1::Entry> Unreported;
  Clock::time_point LastSync;
};

} // namespace

absl::Status runSweep(Database &Db, Scheduler &Jobs, const SweepLink &Client) {
  v1::SweepStep First;
  Client.Read(First);
  const v1::SweepStart &Start = First.start();
  RETURN_IF_ERROR(checkStart(Start));
  RETURN_IF_ERROR(Jobs.checkOpen());
  ASSIGN_OR_RETURN(Attempt Try, beginShard(Db, Start.sweep(), Start.shard(),
                                           Start.baseline()));
  if (Try.Shard.state() == v1::SWEEP_STATE_COMPLETE) {
    v1::SweepProgress Only;
    Only.set_sweep(Try.SweepId);
    Only.set_is_stored(true);
    Client.Write(Only);
    return absl::OkStatus();
  }

  SweepRun Run(Db, Jobs, Start, Try, Client);
  absl::StatusOr<bool> IsComplete = Run.run();
  Run.cancelJobs();
  absl::Status Ended = endShard(Db, Try, IsComplete.value_or(false));
  return IsComplete.ok() ? Ended : IsComplete.status();
}

} // namespace passblame
