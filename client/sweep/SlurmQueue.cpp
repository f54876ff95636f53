#include "client/sweep/SlurmQueue.h"

#include "support/process/Process.h"
#include "support/process/Spawn.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>
#include <sys/wait.h>
#include <unistd.h>

namespace passblame {

/// Slurm's programs take defaults from variables, such as SQUEUE_STATES, which
/// can hide our jobs. Returns the start of a command that runs without those.
static std::string withoutVariables(std::string_view Prefix) {
  std::vector<std::string> Words{"env"};
  for (char **Variable = environ; *Variable; ++Variable)
    if (std::string_view Name = before(*Variable, "=");
        Name.starts_with(Prefix))
      Words.insert(Words.end(), {"-u", std::string(Name)});
  return shellJoin(Words);
}

static std::string clusterOption(const SlurmJob &Job) {
  return Job.Cluster.empty() ? ""
                             : " " + shellQuote("--clusters=" + Job.Cluster);
}

/// sbatch exits with 1 for any error, so only its words tell these apart.
static bool isControllerAway(const std::string &Log) {
  static const RE2 Away(
      "Unable to contact slurm controller|Socket timed out|Zero Bytes were|"
      "in standby mode|(Communication|Message) \\w+ failure|"
      "Protocol authentication error|temporarily|Connection (refused|reset)",
      RE2::Latin1);
  return RE2::PartialMatch(Log, Away);
}

SlurmQueue::SlurmQueue(std::string JobName)
    : JobName(std::move(JobName)), Canceller([] {}, [this] { cancelAll(); }) {}

absl::StatusOr<SlurmJob>
SlurmQueue::submit(const std::vector<std::string> &Arguments,
                   const std::vector<unsigned> &Indices,
                   const std::string &Script) {
  bool HadUnknownArray = false;
  withoutInterruption(
      [&] { HadUnknownArray = std::exchange(MayHaveUnknownArray, true); });
  // The other SBATCH_ variables say how the user wants their jobs to run.
  ProcessResult Submitted = runToEnd(fmt::format(
      "env -u SBATCH_WAIT sbatch {} --output=/dev/null --no-requeue {} "
      "--parsable --array={} {}",
      shellQuote("--job-name=" + JobName), shellJoin(Arguments),
      fmt::join(Indices, ","), shellQuote(Script)));

  // The log can have warnings too.
  static const RE2 Answer(R"((?m)^(\d+)(?:;(\S+))?$)", RE2::Latin1);
  SlurmJob New;
  bool IsSubmitted =
      Submitted.Status == 0 &&
      RE2::PartialMatch(Submitted.Log, Answer, &New.Id, &New.Cluster);
  if (!IsSubmitted && Submitted.Status == 0)
    return absl::UnknownError("sbatch has printed no job ID, as with --quiet "
                              "or --test-only: " +
                              Submitted.Log);
  std::string Error = "sbatch failed: " + Submitted.Log;
  if (!IsSubmitted && isControllerAway(Submitted.Log))
    return absl::UnavailableError(Error);
  withoutInterruption([&] {
    MayHaveUnknownArray = HadUnknownArray;
    if (IsSubmitted)
      Arrays.insert(New);
  });
  if (!IsSubmitted)
    return absl::UnknownError(Error);
  return New;
}

absl::StatusOr<std::set<unsigned>>
SlurmQueue::listTasks(const SlurmJob &Array) {
  ProcessResult Queue = runToEnd(fmt::format(
      "{} squeue{} --all --noheader --array --format=task=%K --jobs={}",
      withoutVariables("SQUEUE_"), clusterOption(Array), Array.Id));
  // Slurm forgets a job some time after its end.
  if (Queue.Status != 0 && !contains(Queue.Log, "Invalid job id"))
    return absl::UnavailableError("squeue failed: " + Queue.Log);
  static const RE2 Task(R"(task=(\d+))");
  std::set<unsigned> Tasks;
  re2::StringPiece Rest = Queue.Log;
  for (unsigned Index = 0; RE2::FindAndConsume(&Rest, Task, &Index);)
    Tasks.insert(Index);
  return Tasks;
}

void SlurmQueue::keepOnly(std::set<SlurmJob> Unfinished) {
  withoutInterruption([&] { Arrays = std::move(Unfinished); });
}

/// A Cleanup cannot start a Process, which has a Cleanup of its own.
static void cancel(const std::string &Arguments) {
  std::string Command = fmt::format(
      "for try in 1 2 3; do {0} scancel --quiet {1} 2>/dev/null && exit; "
      "sleep 1; done; echo {2} >&2",
      withoutVariables("SCANCEL_"), Arguments,
      shellQuote("Slurm does not answer; when it does, run: scancel " +
                 Arguments));
  if (std::optional<pid_t> Shell = spawn({.Program = "/bin/sh",
                                          .Arguments = {"sh", "-c", Command},
                                          .Stderr = SpawnOptions::Inherit}))
    waitpid(*Shell, nullptr, 0);
}

void SlurmQueue::cancelAll() const {
  for (const SlurmJob &Array : Arrays)
    cancel(Array.Id + clusterOption(Array));
  if (MayHaveUnknownArray)
    cancel(shellQuote("--name=" + JobName));
}

} // namespace passblame
