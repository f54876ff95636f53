#include "client/sweep/Slurm.h"

#include "client/base/Files.h"
#include "client/base/Terminal.h"
#include "client/sweep/Import.h"
#include "client/sweep/SlurmQueue.h"
#include "client/sweep/SweepHold.h"
#include "support/process/Scratch.h"
#include "support/text/Strings.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>
#include <thread>

namespace passblame {

namespace fs = std::filesystem;
using namespace std::chrono_literals;

/// SQLite's WAL does not work on a network file system, so a task has its
/// database on its node, and copies it out at the end.
static std::string taskScript(const SlurmArray &Options, unsigned Shards,
                              const fs::path &Shared) {
  return fmt::format(
      R"sh(#!/bin/sh
out={shared}/shard-$SLURM_ARRAY_TASK_ID
exec >"$out.log" 2>&1
own=$(mktemp -d) || exit
trap 'rm -rf "$own"' EXIT
trap 'exit 143' TERM
{program} sweep --db "$own/db" --shard "$SLURM_ARRAY_TASK_ID/{shards}" --jobs {jobs} {definition}
cp "$own/db" "$out.$SLURM_JOB_ID" && mv "$out.$SLURM_JOB_ID" "$out.db"
)sh",
      fmt::arg("shared", shellQuote(Shared)),
      fmt::arg("program", shellQuote(fs::read_symlink("/proc/self/exe"))),
      fmt::arg("shards", Shards),
      fmt::arg("jobs", Options.Jobs ? std::to_string(Options.Jobs)
                                    : R"("${SLURM_CPUS_ON_NODE:-1}")"),
      fmt::arg("definition", shellJoin(Options.SweepArguments)));
}

namespace {

/// Controllers and daemons are restarted, so a step may fail for a while.
class Outage {
public:
  /// Notes how the step went. Returns \p Latest only if the step has been
  /// failing for too long.
  absl::Status note(const absl::Status &Latest, StatusLine &Progress) {
    if (Latest.ok()) {
      Since.reset();
      return Latest;
    }
    auto Now = std::chrono::steady_clock::now();
    if (!Since) {
      Since = Now;
      Progress.say(fmt::format("{}\ntrying again for up to an hour",
                               std::string(Latest.message())));
    }
    return Now - *Since > 1h ? Latest : absl::OkStatus();
  }

private:
  std::optional<std::chrono::steady_clock::time_point> Since;
};

class SlurmSweep {
public:
  SlurmSweep(Connection &Service, const SlurmArray &Options,
             const v1::SweepStart &Start)
      : Service(Service), Options(Options), Start(Start),
        Shared(Options.Folder.empty() ? "." : Options.Folder),
        Queue(Shared.path().filename()) {}

  absl::StatusOr<std::string> run() {
    RETURN_IF_ERROR(writeContent(Shared.path() / "task.sh",
                                 taskScript(Options, shards(), Shared.path())));
    ASSIGN_OR_RETURN(Id, Hold.emplace(Service, Start).id());
    RETURN_IF_ERROR(findPendingShards());
    // The controller is shared, so a long sweep asks it less often.
    for (auto Pause = 500ms; !Pending.empty();
         Pause = std::min(Pause + 50ms, 30'000ms)) {
      RETURN_IF_ERROR(submitWaiting());
      for (auto Slept = 0ms; Slept < Pause && !wasInterrupted(); Slept += 100ms)
        std::this_thread::sleep_for(100ms);
      if (wasInterrupted())
        return absl::CancelledError("");
      RETURN_IF_ERROR(findLostTasks());
      absl::Status Collected = collectResults();
      if (!Collected.ok() && !absl::IsUnavailable(Collected))
        return Collected;
      RETURN_IF_ERROR(OfService.note(Collected, Progress));
      Queue.keepOnly(arrays());
      Progress.show(fmt::format("{}/{} shards", Done, shards()),
                    static_cast<double>(Done) / shards());
    }
    return Id;
  }

private:
  struct Task {
    /// Not set while it waits to be submitted.
    std::optional<SlurmJob> Array;
    int Tries = 0;
    /// How often it was found neither in the queue nor finished.
    int Misses = 0;
  };

  unsigned shards() const { return Start.sweep().shard_count(); }

  absl::StatusOr<v1::Sweep> storedSweep() {
    v1::ListSweepsRequest Wanted;
    Wanted.set_plan(Start.sweep().plan());
    ASSIGN_OR_RETURN(v1::SweepList OfPlan, Service.listSweeps(Wanted));
    auto Own = std::ranges::find(OfPlan.sweeps(), Id, &v1::Sweep::id);
    return Own == OfPlan.sweeps().end() ? v1::Sweep() : *Own;
  }

  absl::Status findPendingShards() {
    for (unsigned Index = 0; Index < shards(); ++Index)
      Pending[Index];
    ASSIGN_OR_RETURN(v1::Sweep Stored, storedSweep());
    if (!Stored.shards().empty())
      Progress.say("resuming sweep " + Id);
    for (const v1::Shard &Shard : Stored.shards())
      if (Shard.state() == v1::SWEEP_STATE_COMPLETE)
        Done += Pending.erase(Shard.index());
    return absl::OkStatus();
  }

  std::set<SlurmJob> arrays() const {
    std::set<SlurmJob> All;
    for (const auto &[Index, Each] : Pending)
      if (Each.Array)
        All.insert(*Each.Array);
    return All;
  }

  absl::Status submitWaiting() {
    std::vector<unsigned> Waiting;
    for (const auto &[Index, Each] : Pending)
      if (!Each.Array)
        Waiting.push_back(Index);
    if (Waiting.empty())
      return absl::OkStatus();
    absl::StatusOr<SlurmJob> Array = Queue.submit(
        Options.SbatchArguments, Waiting, Shared.path() / "task.sh");
    // A later refusal, as at a limit on jobs, may pass. The first is a mistake.
    if (absl::IsUnknown(Array.status()) && !HasSubmitted)
      return Array.status();
    absl::Status Lasting = OfSbatch.note(Array.status(), Progress);
    // The tasks that are at work may finish in any case.
    if (!Array.ok())
      return arrays().empty() ? Lasting : absl::OkStatus();

    HasSubmitted = true;
    Progress.say(fmt::format("submitted {} as Slurm job {}",
                             count(Waiting.size(), "shard", "shards"),
                             join({Array->Id, Array->Cluster}, " on ")));
    for (unsigned Index : Waiting)
      Pending[Index] = {*Array, Pending[Index].Tries + 1};
    return absl::OkStatus();
  }

  absl::Status findLostTasks() {
    constexpr int MaxMisses = 2;
    for (const SlurmJob &Array : arrays()) {
      absl::StatusOr<std::set<unsigned>> Alive = SlurmQueue::listTasks(Array);
      RETURN_IF_ERROR(OfSqueue.note(Alive.status(), Progress));
      if (!Alive.ok())
        break;
      for (const auto &[Index, Each] : std::map(Pending))
        // A network file system can be late with a file.
        if (Each.Array == Array && !Alive->contains(Index) &&
            !fs::exists(fileOf(Index, "db")) &&
            ++Pending[Index].Misses > MaxMisses)
          retryOrGiveUp(Index, "it ended without a result");
    }
    return absl::OkStatus();
  }

  absl::Status collectResults() {
    // A daemon that was restarted has let go of the sweep.
    ASSIGN_OR_RETURN(v1::Sweep Stored, storedSweep());
    if (Stored.state() == v1::SWEEP_STATE_INCOMPLETE)
      RETURN_IF_ERROR(Hold.emplace(Service, Start).id().status());
    for (const auto &[Index, Each] : std::map(Pending))
      if (fs::exists(fileOf(Index, "db")))
        RETURN_IF_ERROR(collect(Index));
    return absl::OkStatus();
  }

  absl::Status collect(unsigned Index) {
    absl::StatusOr<std::vector<v1::Sweep>> Sweeps =
        importDatabase(Service, fileOf(Index, "db"));
    if (!Sweeps.ok() && !absl::IsFailedPrecondition(Sweeps.status()))
      return Sweeps.status();
    fs::remove(fileOf(Index, "db"));
    if (!Sweeps.ok()) {
      retryOrGiveUp(Index, "its result cannot be used");
      return absl::OkStatus();
    }
    const v1::Sweep &Part = Sweeps->back();
    if (Part.plan() != Start.sweep().plan())
      return absl::FailedPreconditionError(fmt::format(
          "the node of shard {} has other inputs or another LLVM than this "
          "machine; they have to share both",
          Index));
    Id = Part.id();
    if (Part.shards(0).state() == v1::SWEEP_STATE_COMPLETE)
      Done += Pending.erase(Index);
    else
      retryOrGiveUp(Index, "it was cut short");
    return absl::OkStatus();
  }

  void retryOrGiveUp(unsigned Index, const char *Why) {
    constexpr int MaxTries = 3;
    constexpr size_t LogEnd = 500;
    Pending[Index].Array.reset();
    if (Pending[Index].Tries < MaxTries)
      return Progress.say(fmt::format("shard {} is lost: {}", Index, Why));
    std::string Log =
        readContent(fileOf(Index, "log"))
            .value_or("(none; do the nodes share " +
                      Shared.path().parent_path().string() + "?)");
    Progress.say(fmt::format(
        "giving up on shard {} after {} tries: {}. Its log: {}", Index,
        MaxTries, Why, Log.substr(Log.size() - std::min(Log.size(), LogEnd))));
    Pending.erase(Index);
  }

  fs::path fileOf(unsigned Index, const char *Extension) const {
    return Shared.path() / fmt::format("shard-{}.{}", Index, Extension);
  }

  Connection &Service;
  const SlurmArray &Options;
  const v1::SweepStart &Start;
  std::optional<SweepHold> Hold;
  Scratch Shared;
  SlurmQueue Queue;
  StatusLine Progress;
  Outage OfSbatch, OfSqueue, OfService;
  std::map<unsigned, Task> Pending;
  size_t Done = 0;
  bool HasSubmitted = false;
  std::string Id;
};

} // namespace

absl::StatusOr<std::string> runOnSlurm(Connection &Service,
                                       const SlurmArray &Options,
                                       const v1::SweepStart &Start) {
  return SlurmSweep(Service, Options, Start).run();
}

} // namespace passblame
