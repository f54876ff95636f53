#include "client/build/BuildSweep.h"

#include "client/base/Files.h"
#include "client/launch/Interception.h"
#include "client/launch/Invocation.h"
#include "client/sweep/Shard.h"
#include "support/Sha256.h"
#include "support/process/Interruption.h"
#include "support/process/OwnFolder.h"
#include "support/process/Spawn.h"

#include <csignal>
#include <fmt/format.h>
#include <future>
#include <set>
#include <sys/wait.h>

namespace passblame {

using Words = std::vector<std::string>;

absl::StatusOr<Words> buildVariables(const Journal &Notes) {
  for (const char *Part : {"passblame-launch", "passblame-intercept.so"})
    if (!exists(ownFolder() / Part))
      return absl::FailedPreconditionError(
          fmt::format("{} is missing from {}", Part, ownFolder().string()));
  Words Variables = interceptionVariables(Notes.folder());
  if (Variables.empty())
    return absl::FailedPreconditionError(
        fmt::format("LD_PRELOAD cannot take a path with a space or a colon, "
                    "and both {} and {} "
                    "have one",
                    ownFolder().string(), Notes.folder().string()));
  Variables.push_back(JournalVariable + ("=" + Notes.folder().string()));
  return Variables;
}

absl::StatusOr<unsigned> runBuild(const Words &Variables, const Words &Command,
                                  bool SparesStdout) {
  SpawnOptions Build{.Program = "/usr/bin/env",
                     .Arguments = {"env", "--"},
                     .Stdin = SpawnOptions::Inherit,
                     .Stdout =
                         SparesStdout ? STDERR_FILENO : SpawnOptions::Inherit,
                     .Stderr = SpawnOptions::Inherit,
                     .StandsIn = true};
  for (const Words &Part : {Variables, Command})
    Build.Arguments.insert(Build.Arguments.end(), Part.begin(), Part.end());
  std::optional<pid_t> Pid = spawn(Build);
  if (!Pid)
    return absl::ErrnoToStatus(errno, "cannot start the build");

  std::future<int> Ended = std::async(std::launch::async, [&] {
    int Status = 0;
    waitpid(*Pid, &Status, 0);
    return Status;
  });
  // Ctrl-C reaches the build by itself, but a signal from a CI server does not.
  using namespace std::chrono_literals;
  for (bool HasStopped = false;
       Ended.wait_for(200ms) != std::future_status::ready;)
    if (wasInterrupted() && !std::exchange(HasStopped, true))
      kill(*Pid, SIGTERM);
  int Status = Ended.get();
  return WIFEXITED(Status) ? WEXITSTATUS(Status) : 128 + WTERMSIG(Status);
}

void setChecks(v1::Request &Template, std::span<const v1::Step> Steps) {
  std::set<int> Checks{v1::CHECK_VERIFY};
  for (const v1::Step &Step : Steps)
    Checks.insert(Step.checks().begin(), Step.checks().end());
  Checks.erase(v1::CHECK_UNSPECIFIED);
  Template.mutable_checks()->Assign(Checks.begin(), Checks.end());
}

static std::vector<CorpusInput> inputsOf(std::vector<v1::Step> Steps,
                                         const v1::Build &Build) {
  std::map<std::string, CorpusInput> ByPath;
  for (v1::Step &Step : Steps) {
    bool HasSucceeded = !Build.command().empty() && Build.exit_status() == 0;
    if (HasSucceeded && Step.outcome() == v1::Step::OUTCOME_FAILED) {
      Step.set_outcome(v1::Step::OUTCOME_PASSED_ON);
      Step.set_reason("it does not compile, and the build does not need it");
    }
    const std::string &Path = pathOf(Step);
    CorpusInput &Input = ByPath[Path];
    Input.Path = Path;
    constexpr double BytesPerSecond = 100'000;
    Input.Size += static_cast<uint64_t>(Step.seconds() * BytesPerSecond);
    Input.Steps.push_back(std::move(Step));
  }
  std::vector<CorpusInput> Inputs;
  Inputs.reserve(ByPath.size());
  for (auto &[Path, Input] : ByPath)
    Inputs.push_back(std::move(Input));
  return Inputs;
}

absl::StatusOr<std::string> storeSteps(const Journal &Notes,
                                       v1::SweepStart Start,
                                       InputContext Context, unsigned Jobs) {
  std::vector<v1::Step> Steps = Notes.steps();
  setChecks(Context.Template, Steps);
  Context.Corpus.emplace();
  v1::Sweep &Planned = *Start.mutable_sweep();
  v1::Build &Build = *Planned.mutable_build();
  Build = Notes.settings().value_or(v1::LaunchSettings()).build();
  Build.set_has_lost_steps(Build.has_lost_steps() || Notes.hasLostSteps());
  *Build.mutable_checks() = Context.Template.checks();

  std::vector<CorpusInput> Inputs = inputsOf(Steps, Build);
  Planned.set_inputs(Inputs.size());
  Planned.set_shard_count(1);
  // Only these very steps resume the sweep.
  Sha256 Plan;
  Plan.add(Planned.name());
  for (const v1::Step &Step : Steps)
    Plan.add(Step.SerializeAsString());
  Planned.set_plan(Plan.hex());
  ASSIGN_OR_RETURN(std::string Id, runShard(Start, Inputs, Context, Jobs));
  if (wasInterrupted())
    return absl::CancelledError("the sweep was interrupted");
  Notes.clear(Steps);
  return Id;
}

} // namespace passblame
