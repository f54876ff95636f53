#include "client/sweep/Conclude.h"
#include "client/sweep/Plan.h"
#include "client/sweep/Progress.h"
#include "client/sweep/Slurm.h"
#include "support/process/Cores.h"
#include "support/process/Interruption.h"

#include <algorithm>
#include <deque>
#include <future>

namespace passblame {

/// The largest come first, so that no core is left alone with one at the end.
static std::vector<uint32_t> shardOf(const std::vector<CorpusInput> &Inputs,
                                     const SweepOptions &Options) {
  std::vector<uint32_t> Positions;
  for (size_t At = Options.Shard; At < Inputs.size(); At += Options.ShardCount)
    Positions.push_back(At);
  std::ranges::sort(Positions, std::greater(),
                    [&](uint32_t At) { return Inputs[At].Size; });
  return Positions;
}

static bool isCompiledForLto(const CorpusInput &Input) {
  return std::ranges::any_of(Input.Commands, [](const auto &Command) {
    return std::ranges::any_of(Command.Words, [](const std::string &Word) {
      return Word == "-flto" || Word.starts_with("-flto=");
    });
  });
}

/// Returns the sweep's ID.
static absl::StatusOr<std::string>
runShard(Console &User, const SweepOptions &Options, const Planner &Plan,
         const std::vector<CorpusInput> &Inputs, const std::string &Baseline) {
  v1::SweepStart Start;
  Start.set_baseline(Baseline);
  *Start.mutable_sweep() = Plan.define(Inputs);
  Start.mutable_shard()->set_index(Options.Shard);
  Start.set_no_cache(Options.Request.NoCache);
  if (!User.server().empty())
    Start.set_max_inputs(Options.Jobs);

  std::vector<uint32_t> Positions = shardOf(Inputs, Options);
  auto Next = Positions.begin();
  // The next inputs are read and sent while the present ones run.
  std::deque<std::future<absl::StatusOr<v1::EntryList>>> Ahead;
  auto NextInput = [&]() -> absl::StatusOr<v1::EntryList> {
    for (; Next != Positions.end() &&
           Ahead.size() < (Options.Jobs ? Options.Jobs : cores());
         ++Next)
      Ahead.push_back(std::async(std::launch::async, [&, At = *Next] {
        return Plan.plan(Inputs[At], At);
      }));
    if (Ahead.empty())
      return v1::EntryList();
    absl::StatusOr<v1::EntryList> Ready = Ahead.front().get();
    Ahead.pop_front();
    return Ready;
  };

  SweepProgress Shown(Inputs, Positions);
  ASSIGN_OR_RETURN(Connection * To, User.service());
  return To->runSweep(Start, NextInput, [&](const v1::SweepProgress &Now) {
    Shown.update(Now);
    return !wasInterrupted();
  });
}

Exit sweep(Console &User, const SweepOptions &Options) {
  User.Where.Jobs = Options.Jobs;
  ASSIGN_OR_RETURN(v1::SweepQuery Query, queryFor(Options.Gate));
  ASSIGN_OR_RETURN(Connection * To, User.serviceForWork());
  ASSIGN_OR_RETURN(Planner Plan, Planner::create(Options, *To));
  User.rememberPlugins(draftRequest(Options.Request, Plan.firstCommand()));
  // A misspelt baseline should not cost a night.
  if (!Query.baseline().empty() && Options.Gate.Baseline != Options.Name) {
    v1::SweepQuery Baseline;
    Baseline.set_sweep(Query.baseline());
    ASSIGN_OR_RETURN(v1::SweepReport Known, To->getSweep(Baseline));
    // The new sweep is about to change what NAME~N stands for.
    if (Query.baseline().find('~') != std::string::npos)
      Query.set_baseline(Known.sweep().id());
  }
  ASSIGN_OR_RETURN(std::vector<CorpusInput> Inputs,
                   findInputs(Options.Corpus, Plan.takesCompilations()));

  catchInterruptions();
  absl::StatusOr<std::string> Id =
      Options.Slurm.Shards
          ? runOnSlurm(*To, Options, Plan.define(Inputs))
          : runShard(User, Options, Plan, Inputs, Query.baseline());
  if (wasInterrupted()) {
    StatusLine().say("interrupted; the same command resumes the sweep");
    return ExitInterrupted;
  }
  ASSIGN_OR_RETURN(*Query.mutable_sweep(), Id);
  if (Options.ShardCount > 1 && !Options.Slurm.Shards)
    Query.set_shard(Options.Shard);
  ASSIGN_OR_RETURN(v1::SweepReport Report, To->getSweep(Query));
  if (std::ranges::any_of(Inputs, isCompiledForLto))
    Report.add_notes("of the commands with -flto, only the passes before the "
                     "link ran; `passblame check --lto` checks the rest");
  return conclude(User, Report);
}

} // namespace passblame
