#include "client/sweep/Slurm.h"

#include "client/base/Files.h"
#include "client/base/Terminal.h"
#include "client/sweep/Import.h"
#include "support/process/Process.h"
#include "support/process/Scratch.h"

#include <absl/strings/str_split.h>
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
cp "$own/db" "$out.part" && mv "$out.part" "$out.db"
)sh",
      fmt::arg("shared", shellQuote(Shared)),
      fmt::arg("program", shellQuote(fs::read_symlink("/proc/self/exe"))),
      fmt::arg("shards", Shards),
      fmt::arg("jobs", Options.Jobs ? std::to_string(Options.Jobs)
                                    : R"("${SLURM_CPUS_ON_NODE:-1}")"),
      fmt::arg("definition", shellJoin(Options.SweepArguments)));
}

namespace {

class SlurmSweep {
public:
  SlurmSweep(Connection &Service, const SlurmArray &Options,
             const v1::Sweep &Planned)
      : Service(Service), Options(Options), Planned(Planned),
        Shared(Options.Folder.empty() ? "." : Options.Folder) {}
  SlurmSweep(const SlurmSweep &) = delete;
  SlurmSweep &operator=(const SlurmSweep &) = delete;

  ~SlurmSweep() {
    if (std::set<std::string> Left = arrays(); !Left.empty())
      runToEnd(fmt::format("scancel {}", fmt::join(Left, " ")));
  }

  absl::StatusOr<std::string> run() {
    RETURN_IF_ERROR(findPendingShards());
    RETURN_IF_ERROR(writeContent(
        Shared.path() / "task.sh",
        taskScript(Options, Planned.shard_count(), Shared.path())));
    // The controller is shared, so a long sweep asks it less often.
    for (auto Pause = 500ms; !Pending.empty();
         Pause = std::min(Pause + 50ms, 30'000ms)) {
      RETURN_IF_ERROR(submitWaiting());
      for (auto Slept = 0ms; Slept < Pause && !wasInterrupted(); Slept += 100ms)
        std::this_thread::sleep_for(100ms);
      if (wasInterrupted())
        return absl::CancelledError("");
      RETURN_IF_ERROR(pollQueue());
    }
    if (Id.empty())
      return absl::UnavailableError("no shard of the sweep came back");
    return Id;
  }

private:
  struct Task {
    /// The job ID of its array. Empty while it waits to be submitted.
    std::string Array;
    int Tries = 0;
    /// How often it was found neither in the queue nor finished.
    int Misses = 0;
  };

  absl::Status findPendingShards() {
    for (unsigned Index = 0; Index < Planned.shard_count(); ++Index)
      Pending[Index];
    v1::ListSweepsRequest Wanted;
    Wanted.set_plan(Planned.plan());
    Wanted.mutable_page()->set_size(1);
    ASSIGN_OR_RETURN(v1::SweepList Earlier, Service.listSweeps(Wanted));
    for (const v1::Sweep &Last : Earlier.sweeps()) {
      if (Last.state() == v1::SWEEP_STATE_COMPLETE)
        continue;
      Id = Last.id();
      Progress.say("resuming sweep " + Id);
      for (const v1::Shard &Shard : Last.shards())
        if (Shard.state() == v1::SWEEP_STATE_COMPLETE)
          Done += Pending.erase(Shard.index());
    }
    return absl::OkStatus();
  }

  std::set<std::string> arrays() const {
    std::set<std::string> All;
    for (const auto &[Index, Each] : Pending)
      All.insert(Each.Array);
    All.erase("");
    return All;
  }

  absl::Status submitWaiting() {
    std::vector<unsigned> Waiting;
    for (const auto &[Index, Each] : Pending)
      if (Each.Array.empty())
        Waiting.push_back(Index);
    if (Waiting.empty())
      return absl::OkStatus();
    ProcessResult Submitted = runToEnd(fmt::format(
        "sbatch --job-name=passblame --output=/dev/null --no-requeue {} "
        "--parsable --array={} {}",
        shellJoin(Options.SbatchArguments), fmt::join(Waiting, ","),
        shellQuote(Shared.path() / "task.sh")));
    // Warnings come before the ID, and a cluster's name after it.
    std::string Array = Submitted.Log.substr(Submitted.Log.rfind('\n') + 1);
    Array = Array.substr(0, Array.find_first_not_of("0123456789"));
    if (Submitted.Status != 0 || Array.empty())
      return absl::UnavailableError("sbatch failed: " + Submitted.Log);
    Progress.say(fmt::format("submitted {} as Slurm job {}",
                             count(Waiting.size(), "shard", "shards"), Array));
    for (unsigned Index : Waiting)
      Pending[Index] = {Array, Pending[Index].Tries + 1};
    return absl::OkStatus();
  }

  absl::Status pollQueue() {
    constexpr int MaxQueueFailures = 30, MaxMisses = 2;
    ProcessResult Queue =
        runToEnd(fmt::format("squeue --noheader --array --format=%F_%K -j {}",
                             fmt::join(arrays(), ",")));
    // Slurm forgets a job some time after its end.
    if (Queue.Status != 0 &&
        Queue.Log.find("Invalid job id") == std::string::npos)
      return ++QueueFailures < MaxQueueFailures
                 ? absl::OkStatus()
                 : absl::UnavailableError("squeue failed: " + Queue.Log);
    QueueFailures = 0;
    std::set<std::string> Alive = absl::StrSplit(Queue.Log, '\n');
    for (auto [Index, Each] : std::map(Pending)) {
      if (fs::exists(fileOf(Index, "db")))
        RETURN_IF_ERROR(collect(Index));
      // A network file system can be late with a file.
      else if (!Alive.contains(fmt::format("{}_{}", Each.Array, Index)) &&
               ++Pending[Index].Misses > MaxMisses)
        retryOrGiveUp(Index, "it ended without a result");
    }
    Progress.show(fmt::format("{}/{} shards", Done, Planned.shard_count()),
                  static_cast<double>(Done) / Planned.shard_count());
    return absl::OkStatus();
  }

  absl::Status collect(unsigned Index) {
    absl::StatusOr<std::vector<v1::Sweep>> Sweeps =
        importDatabase(Service, fileOf(Index, "db"));
    fs::remove(fileOf(Index, "db"));
    if (absl::IsFailedPrecondition(Sweeps.status())) {
      retryOrGiveUp(Index, "its result cannot be used");
      return absl::OkStatus();
    }
    RETURN_IF_ERROR(Sweeps.status());
    const v1::Sweep &Part = Sweeps->back();
    if (Part.plan() != Planned.plan())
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
    Pending[Index].Array.clear();
    if (Pending[Index].Tries < MaxTries)
      return Progress.say(fmt::format("shard {} is lost: {}", Index, Why));
    std::string Log =
        readContent(fileOf(Index, "log"))
            .value_or("(none; do the nodes share " +
                      Shared.path().parent_path().string() + "?)");
    Progress.say(fmt::format(
        "giving shard {} up after {} tries: {}. Its log: {}", Index, MaxTries,
        Why, Log.substr(Log.size() - std::min(Log.size(), LogEnd))));
    Pending.erase(Index);
  }

  fs::path fileOf(unsigned Index, const char *Extension) const {
    return Shared.path() / fmt::format("shard-{}.{}", Index, Extension);
  }

  Connection &Service;
  const SlurmArray &Options;
  const v1::Sweep &Planned;
  Scratch Shared;
  StatusLine Progress;
  std::map<unsigned, Task> Pending;
  size_t Done = 0;
  int QueueFailures = 0;
  std::string Id;
};

} // namespace

absl::StatusOr<std::string> runOnSlurm(Connection &Service,
                                       const SlurmArray &Options,
                                       const v1::Sweep &Planned) {
  return SlurmSweep(Service, Options, Planned).run();
}

} // namespace passblame
