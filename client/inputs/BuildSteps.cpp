#include "client/inputs/BuildSteps.h"

#include "client/base/Files.h"
#include "client/inputs/ClangCommand.h"
#include "client/inputs/LinkBackends.h"
#include "client/inputs/OtherCommand.h"
#include "client/inputs/StepInputs.h"
#include "support/process/Interruption.h"
#include "support/text/Views.h"

namespace passblame {

using Words = std::vector<std::string>;

Words commandOf(const v1::Step &Step) {
  Words Command{"env", "-C", Step.folder()};
  // A crate's variables may be secrets, so they go through a file.
  if (Step.kind() != v1::Step::KIND_RUSTC)
    Command.insert(Command.end(), Step.environment().begin(),
                   Step.environment().end());
  Command.insert(Command.end(), Step.words().begin(), Step.words().end());
  return Command;
}

static bool mayHang(const v1::Step &Step) {
  constexpr double LongSeconds = 60;
  return Step.outcome() == v1::Step::OUTCOME_INTERRUPTED &&
         Step.seconds() >= LongSeconds;
}

bool isSuspect(const v1::Step &Step) {
  return Step.outcome() == v1::Step::OUTCOME_ALARM ||
         Step.outcome() == v1::Step::OUTCOME_DIED || mayHang(Step);
}

static Drafts replayCrate(const v1::Step &Step, const InputContext &Context) {
  ASSIGN_OR_RETURN(Launch Launcher, readLaunch(commandOf(Step)));
  ASSIGN_OR_RETURN(Draft Crate, draftInPlace(Launcher, "", Context.Service));
  std::string Variables;
  for (const std::string &Entry : Step.environment())
    Variables.append(Entry).push_back('\0');
  Crate.Keeps = std::make_shared<Scratch>();
  std::string File = Crate.Keeps->path() / "environment";
  RETURN_IF_ERROR(writeContent(File, Variables));
  Crate.Request.mutable_place()->set_environment_file(File);
  return std::vector{std::move(Crate)};
}

static Drafts replay(const v1::Step &Step, const InputContext &Context) {
  RETURN_IF_ERROR(checkIsUnchanged(Step, Context.Template));
  if (Step.kind() == v1::Step::KIND_CLANG)
    return captureCompilation({commandOf(Step)}, Context);
  if (Step.kind() == v1::Step::KIND_RUSTC)
    return replayCrate(Step, Context);
  if (Step.outcome() == v1::Step::OUTCOME_DIED || mayHang(Step))
    return LinkCommand.Read({.Command = commandOf(Step)}, Context);
  return readLinkBackends(commandOf(Step), Step.broken_module(), Context);
}

static absl::StatusOr<v1::Job> runToAnswer(const Draft &From,
                                           const InputContext &Context) {
  v1::SubmitRequest Submission;
  Submission.set_no_cache(Context.NoCache);
  *Submission.mutable_labels() = Context.Labels;
  Connection &Service = Context.Service;
  ASSIGN_OR_RETURN(*Submission.mutable_request(),
                   Uploader(Service).prepare(From, Context.Template));
  ASSIGN_OR_RETURN(v1::Job Queued, Service.submit(Submission));
  auto CancelIfInterrupted = [&](const v1::Job &Now) {
    if (wasInterrupted())
      Service.cancel(Now.id()).IgnoreError();
  };
  ASSIGN_OR_RETURN(v1::Job Done,
                   Service.wait(Queued.id(), CancelIfInterrupted));
  if (Done.report().replay() != v1::REPLAY_DIFFERENT || !From.Fallback ||
      !Done.report().findings().empty())
    return Done;
  ASSIGN_OR_RETURN(Draft Stock, From.Fallback());
  return runToAnswer(Stock, Context);
}

absl::Status confirmStep(v1::Step &Step, const InputContext &Context) {
  ASSIGN_OR_RETURN(std::vector<Draft> All, replay(Step, Context));
  Step.clear_jobs();
  for (const Draft &Each : All) {
    ASSIGN_OR_RETURN(v1::Job Done, runToAnswer(Each, Context));
    Step.add_jobs(Done.id());
  }
  return absl::OkStatus();
}

static Draft unchecked(v1::Verdict Verdict, const absl::Status &Why) {
  return Draft::unchecked(Verdict, std::string(Why.message()));
}

static std::vector<Draft> readSuspect(v1::Step Step,
                                      const InputContext &Context) {
  // The launcher may have used another store, or have found the daemon away.
  if (Step.jobs().empty() || !Context.Service.getJob(Step.jobs(0)).ok())
    if (absl::Status Confirmed = confirmStep(Step, Context); !Confirmed.ok())
      return {unchecked(v1::VERDICT_INCONCLUSIVE, Confirmed)};

  std::vector<Draft> All;
  bool AreAllClean = true;
  for (const std::string &Id : Step.jobs()) {
    All.push_back({.JobId = Id, .Coverage = v1::COVERAGE_REPLAY});
    absl::StatusOr<v1::Job> Done = Context.Service.getJob(Id);
    AreAllClean &= Done.ok() && Done->report().verdict() == v1::VERDICT_CLEAN;
  }
  if (!AreAllClean || mayHang(Step))
    return All;
  return {Draft::unchecked(v1::VERDICT_INCONCLUSIVE,
                           Step.outcome() == v1::Step::OUTCOME_ALARM
                               ? "the IR was broken during the build, but not "
                                 "in a replay of the command"
                               : "the compiler crashed during the build, but "
                                 "not in a replay of the command")};
}

static std::vector<Draft> readSuccess(const v1::Step &Step,
                                      const InputContext &Context) {
  std::vector<Draft> All{{.Verdict = v1::VERDICT_CLEAN,
                          .Reason = Step.reason(),
                          .Coverage = Step.coverage()}};
  if (Step.checks().empty())
    return All;
  // The launcher could not say so without changing what the build prints.
  if (std::ranges::count(Step.checks(), v1::CHECK_UNSPECIFIED))
    return {
        Draft::unchecked(v1::VERDICT_USAGE_ERROR,
                         "PASSBLAME_CHECKS has a name that is not a check")};
  Drafts Replays = replay(Step, Context);
  if (!Replays.ok())
    Replays = {{unchecked(v1::VERDICT_INCONCLUSIVE, Replays.status())}};
  for (Draft &Each : *Replays)
    All.emplace_back(std::move(Each)).Coverage = v1::COVERAGE_REPLAY;
  return All;
}

static std::vector<Draft> readStep(const v1::Step &Step,
                                   const InputContext &Context) {
  if (isSuspect(Step))
    return readSuspect(Step, Context);
  switch (Step.outcome()) {
  case v1::Step::OUTCOME_SUCCEEDED:
    return readSuccess(Step, Context);
  case v1::Step::OUTCOME_PASSED_ON:
    return {Draft::unchecked(v1::VERDICT_SKIPPED, Step.reason())};
  case v1::Step::OUTCOME_FAILED:
    return {Draft::unchecked(v1::VERDICT_INVALID_INPUT,
                             "the compiler refuses it with an ordinary error")};
  default:
    return {Draft::unchecked(v1::VERDICT_INCONCLUSIVE,
                             "the compiler was interrupted")};
  }
}

static bool hasSteps(const UserInput &In, const InputContext &) {
  return !In.Steps.empty();
}

static Drafts readSteps(const UserInput &In, const InputContext &Context) {
  // That of a link can exceed the limit of a message.
  constexpr size_t MaxCommand = 10'000;
  std::vector<Draft> All;
  for (const v1::Step &Step : In.Steps)
    for (Draft &Each : readStep(Step, Context))
      All.emplace_back(std::move(Each)).CommandLine = shortened(
          shellJoin({Step.words().begin(), Step.words().end()}), MaxCommand);
  return All;
}

const InputKind BuildSteps{hasSteps, readSteps, /*HasOwnTarget=*/true};

} // namespace passblame
