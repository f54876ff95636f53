// passblame build, and what passblame-launch leaves to passblame.

#include "client/base/Files.h"
#include "client/base/Terminal.h"
#include "client/build/BuildSweep.h"
#include "client/cli/CommandLine.h"
#include "client/inputs/BuildSteps.h"
#include "support/process/Interruption.h"
#include "support/process/Machine.h"

#include <fmt/format.h>

namespace passblame {

namespace fs = std::filesystem;

static constexpr const char *CommandGoesLast =
    "give the build's command after --, as in `passblame build -- make -j8`";

static v1::LaunchSettings settingsOf(const CLI::App &Command,
                                     const RequestOptions &Request) {
  // The others are about the sweep as a whole.
  static const std::set<std::string> ForOneStep{
      "--server",   "--db",           "--token-file", "--ca-cert",
      "--insecure", "--no-sandbox",   "--metadata",   "--debug-info",
      "--timeout",  "--memory-limit", "--exhaustive", "--no-cache",
      "--label"};
  v1::LaunchSettings Settings;
  Settings.set_folder(fs::current_path());
  for (const CLI::Option *Option : Command.get_options())
    for (const std::string &Value : Option->results())
      if (ForOneStep.contains(Option->get_name()))
        Settings.add_options(Option->get_name() + "=" + Value);
  Settings.set_timeout_seconds(Request.Timeout);
  for (const std::string &Check : Request.Checks)
    Settings.add_checks(named<v1::Check>(Check));
  if (Request.Exhaustive)
    Settings.add_checks(v1::CHECK_VERIFY);
  return Settings;
}

/// Moves the steps of a build whose sweep could not be stored to where
/// `passblame report` finds them.
static void keepForLater(const Journal &Notes, std::string Name) {
  if (Name.empty())
    Name = "build";
  absl::StatusOr<fs::path> Folder = Journal::waiting(Name);
  std::vector<v1::Step> Steps = Notes.steps();
  if (!Folder.ok() || Steps.empty())
    return;
  Journal Waiting(*Folder);
  if (!Waiting.setSettings(Notes.settings().value_or(v1::LaunchSettings())))
    return;
  for (const v1::Step &Step : Steps)
    Waiting.note(Step);
  StatusLine().say(fmt::format(
      "the build's results are kept, and `passblame report {}` stores them",
      shellQuote(Name)));
}

absl::StatusOr<std::string> CommandLine::storeBuild(const Journal &Notes,
                                                    const std::string &Name,
                                                    v1::SweepQuery &Query) {
  ASSIGN_OR_RETURN(Connection * Service, UI.connect(IfNoDatabase::Create));
  ASSIGN_OR_RETURN(InputContext Context, Request.makeContext(*Service));
  if (!Gate.Baseline.empty() && Gate.Baseline != Name)
    RETURN_IF_ERROR(resolveBaseline(*Service, Query));
  catchInterruptions();
  return storeSteps(Notes, makeStart(Name, Query), Context,
                    UI.Where.Jobs ? UI.Where.Jobs : cores());
}

absl::Status CommandLine::storeWaitingSteps(v1::SweepQuery &Query) {
  absl::StatusOr<fs::path> Folder = Journal::waiting(Query.sweep());
  if (std::error_code Ignored;
      !Folder.ok() || !fs::is_directory(*Folder, Ignored))
    return absl::OkStatus();
  Journal Waiting(*Folder);
  if (Waiting.steps().empty() && !Waiting.hasLostSteps())
    return absl::OkStatus();
  ASSIGN_OR_RETURN(*Query.mutable_sweep(),
                   storeBuild(Waiting, Query.sweep(), Query));
  return absl::OkStatus();
}

absl::Status CommandLine::checkBaseline(v1::SweepQuery Query) const {
  Console Brief;
  Brief.Where = UI.Where;
  Brief.Where.RetrySeconds = 0;
  absl::StatusOr<Connection *> Service = Brief.connect(IfNoDatabase::Create);
  if (!Service.ok())
    return absl::OkStatus();
  absl::Status Found = resolveBaseline(**Service, Query);
  return absl::IsNotFound(Found) ? Found : absl::OkStatus();
}

/// Returns false if an interrupted build has nothing to report. Its files are
/// not replayed for --checks.
static bool goOnAfterInterruption(const Journal &Notes) {
  std::vector<v1::Step> Steps = Notes.steps();
  if (std::ranges::none_of(Steps, isSuspect))
    return false;
  StatusLine().say("a compiler failed or ran for a long time, and is being "
                   "checked now; interrupt again to stop");
  forgetInterruption();
  for (v1::Step &Step : Steps)
    if (!isSuspect(Step)) {
      Step.clear_checks();
      Notes.note(Step);
    }
  return true;
}

Exit CommandLine::build() {
  if (!Request.Command || Request.Command->empty())
    return absl::InvalidArgumentError(CommandGoesLast);
  ASSIGN_OR_RETURN(v1::SweepQuery Query, Gate.makeQuery());
  v1::LaunchSettings Settings =
      settingsOf(*App.get_subcommand("build"), Request);
  bool SparesStdout = UI.Format != "text";
  if (!Gate.Baseline.empty() && Gate.Baseline != Sweep.Name)
    RETURN_IF_ERROR(checkBaseline(Query));
  catchInterruptions();

  // The build comes first, whatever becomes of its results.
  std::optional<Scratch> Work;
  try {
    Work.emplace();
  } catch (const std::system_error &Failure) {
    RETURN_IF_ERROR(runBuild({}, *Request.Command, SparesStdout).status());
    return absl::UnavailableError(std::string("the build was not checked: ") +
                                  Failure.what());
  }
  Journal Notes(Work->path() / "steps");
  ASSIGN_OR_RETURN(std::vector<std::string> Variables, buildVariables(Notes));
  bool IsSetUp = Notes.setSettings(Settings);
  ASSIGN_OR_RETURN(unsigned Status,
                   runBuild(IsSetUp ? Variables : std::vector<std::string>(),
                            *Request.Command, SparesStdout));

  v1::Build &Ended = *Settings.mutable_build();
  Ended.set_command(escapeIfBinary(shellJoin(*Request.Command)));
  Ended.set_exit_status(Status);
  Ended.set_has_lost_steps(!IsSetUp || Notes.hasLostSteps());
  if (wasInterrupted()) {
    if (!goOnAfterInterruption(Notes))
      return ExitInterrupted;
    Ended.set_exit_status(Status ? Status : unsigned{ExitInterrupted});
  }
  if (!Notes.setSettings(Settings))
    return absl::UnavailableError("the build was not checked, because " +
                                  Work->path().parent_path().string() +
                                  " is full");
  absl::StatusOr<std::string> SweepId = storeBuild(Notes, Sweep.Name, Query);
  if (!SweepId.ok())
    keepForLater(Notes, Sweep.Name);
  ASSIGN_OR_RETURN(*Query.mutable_sweep(), SweepId);
  ASSIGN_OR_RETURN(Connection * Service, UI.connect());
  ASSIGN_OR_RETURN(v1::SweepReport Report, Service->getSweep(Query));
  return printSweep(Report);
}

static Exit confirm(Console &UI, const RequestOptions &Request,
                    const fs::path &File) {
  Journal Notes(File.parent_path());
  std::optional<v1::Step> Step = Notes.find(File.stem());
  if (!Step)
    return cannotRead(File, "it is not a step of a build");
  ASSIGN_OR_RETURN(Connection * Service, UI.connect(IfNoDatabase::Create));
  ASSIGN_OR_RETURN(InputContext Context, Request.makeContext(*Service));
  setChecks(Context.Template, {&*Step, 1});
  RETURN_IF_ERROR(confirmStep(*Step, Context));
  Notes.note(*Step);
  return ExitClean;
}

void CommandLine::addBuildCommands() {
  CLI::App &Build = add(
      "build", "Run a build, and check all that it compiles and links",
      "build -- make -j8\n  passblame build --checks verify,debug-variance -- "
      "ninja",
      [this] { return build(); }, Formats::All);
  Build.add_option_function<std::vector<std::string>>(
      "COMMAND",
      [](const auto &) { throw CLI::ValidationError(CommandGoesLast); },
      "After --, the command that runs your build");
  addCheckOptions(Build);
  Build.get_option("--checks")
      ->description(
          "Extra checks, run on each file after the build (default: none)");
  Build.get_option("--timeout")
      ->description("CPU time after which a compiler is killed and reported as "
                    "a hang (default: never)");
  addNameAndJobsOptions(Build);
  addGateOptions(Build);

  CLI::App &Confirm = add("confirm-step", "For passblame-launch", "",
                          [this] { return confirm(UI, Request, Output); });
  Confirm.group("")->add_option("STEP", Output)->required();
  addCheckOptions(Confirm);
}

} // namespace passblame
