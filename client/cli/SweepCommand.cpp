// passblame sweep

#include "client/base/Files.h"
#include "client/base/Terminal.h"
#include "client/cli/CommandLine.h"
#include "client/inputs/CompilationDatabase.h"
#include "client/inputs/ToolCommand.h"
#include "client/inputs/command/Launch.h"
#include "client/sweep/Plan.h"
#include "client/sweep/Shard.h"
#include "support/Sha256.h"
#include "support/process/Interruption.h"
#include "support/process/Machine.h"

#include <absl/strings/numbers.h>

namespace passblame {

/// Returns the options of \p Command that decide what is swept, as typed.
static std::vector<std::string> definitionOf(const CLI::App &Command,
                                             const RequestOptions &Request) {
  static const std::set<std::string> Own{
      "--server",   "--db",       "--token-file",      "--ca-cert",
      "--retry",    "--insecure", "--format",          "--baseline",
      "--known",    "--jobs",     "--executor",        "--shards",
      "--work-dir", "--sbatch",   "--accept-unchecked"};
  std::vector<std::string> Words;
  for (const CLI::Option *Option : Command.get_options())
    for (const std::string &Value : Option->results())
      if (!Own.contains(Option->get_name()))
        Words.push_back(Option->get_positional()
                            ? Value
                            : Option->get_name() + "=" + Value);
  if (Request.Command) {
    Words.emplace_back("--");
    Words.insert(Words.end(), Request.Command->begin(), Request.Command->end());
  }
  return Words;
}

absl::Status checkSweepOptions(const RequestOptions &Request,
                               bool AreLitTests) {
  if (AreLitTests && (Request.Command || Request.Codegen ||
                      !Request.Pipelines.empty() || !Request.Targets.empty()))
    return absl::InvalidArgumentError(
        "--lit takes its commands from the tests, so it cannot go with -p, "
        "--codegen, --target or a command after --");
  if (!Request.Command)
    return absl::OkStatus();
  ASSIGN_OR_RETURN(Launch Launcher, readLaunch(*Request.Command));
  ASSIGN_OR_RETURN(Draft Command, parseToolCommand(Launcher.Words));
  if (Command.Module != "-" || !Launcher.Folder.empty() ||
      !Request.Pipelines.empty())
    return absl::InvalidArgumentError("a command after -- takes the place of "
                                      "-p, and names no input or folder");
  return absl::OkStatus();
}

absl::Status setSweepRules(InputContext &Context, const RequestOptions &Request,
                           bool AreLitTests) {
  for (const std::string &Plugin : Request.Plugins)
    if (!std::filesystem::exists(Plugin))
      return absl::InvalidArgumentError("cannot read the plugin " + Plugin);
  std::optional<Draft> Command;
  if (Request.Command) {
    ASSIGN_OR_RETURN(Command, draftToolCommand(*Request.Command, Context));
  }
  return setCorpusRules(Context, AreLitTests, std::move(Command));
}

static absl::StatusOr<InputContext>
makeSweepContext(const RequestOptions &Request, bool AreLitTests,
                 Connection &Service) {
  ASSIGN_OR_RETURN(InputContext Context, Request.makeContext(Service));
  RETURN_IF_ERROR(setSweepRules(Context, Request, AreLitTests));
  return Context;
}

absl::Status CommandLine::resolveBaseline(Connection &Service,
                                          v1::SweepQuery &Query) {
  v1::SweepQuery Baseline;
  Baseline.set_sweep(Query.baseline());
  ASSIGN_OR_RETURN(v1::SweepReport Known, Service.getSweep(Baseline));
  if (Query.baseline().find('~') != std::string::npos)
    Query.set_baseline(Known.sweep().id());
  return absl::OkStatus();
}

v1::SweepStart CommandLine::makeStart(const std::string &Name,
                                      const v1::SweepQuery &Query) const {
  v1::SweepStart Start;
  Start.mutable_sweep()->set_name(escapeIfBinary(Name));
  Start.mutable_sweep()->mutable_labels()->insert(Request.Labels.begin(),
                                                  Request.Labels.end());
  Start.set_baseline(Query.baseline());
  Start.set_no_cache(Request.NoCache);
  if (!UI.server().empty())
    Start.set_max_inputs(UI.Where.Jobs);
  return Start;
}

absl::Status CommandLine::storeFalseStart(Connection &Service,
                                          const absl::Status &Failure) const {
  if (Sweep.Name.empty() || Sweep.IsShard || absl::IsUnavailable(Failure) ||
      wasInterrupted())
    return Failure;
  v1::EntryList Input;
  v1::Entry &Only = *Input.add_entries();
  Only.set_path("(the command line)");
  Only.set_verdict(v1::VERDICT_INVALID_INPUT);
  Only.set_reason(escapeIfBinary(std::string(Failure.message())));
  v1::SweepStart Start = makeStart(Sweep.Name, {});
  Start.mutable_sweep()->set_plan(Sha256().add(Only.reason()).hex());
  Start.mutable_sweep()->set_inputs(1);
  Start.mutable_sweep()->set_shard_count(1);
  // An error here must not hide the original failure.
  Service
      .runSweep(
          Start, [&] { return std::exchange(Input, {}); },
          [](const v1::SweepProgress &) { return true; })
      .IgnoreError();
  return Failure;
}

static bool isCompiledForLto(const CorpusInput &File) {
  for (const BuildCommand &Command : File.Commands)
    for (const std::string &Word : Command.Words)
      if (Word == "-flto" || Word.starts_with("-flto="))
        return true;
  return false;
}

Exit CommandLine::sweep() {
  RETURN_IF_ERROR(checkSweepOptions(Request, Sweep.AreLitTests));
  if (Sweep.SlurmShards && std::ranges::count(Sweep.Corpus.Paths, "-"))
    return absl::InvalidArgumentError(
        "the nodes cannot read standard input; put the list in a file");
  ASSIGN_OR_RETURN(v1::SweepQuery Query, Gate.makeQuery());
  ASSIGN_OR_RETURN(Connection * Service, UI.connect(IfNoDatabase::Create));
  if (!Gate.Baseline.empty() && Gate.Baseline != Sweep.Name)
    RETURN_IF_ERROR(resolveBaseline(*Service, Query));

  absl::StatusOr<InputContext> Context =
      makeSweepContext(Request, Sweep.AreLitTests, *Service);
  if (!Context.ok())
    return storeFalseStart(*Service, Context.status());
  UI.rememberForRepro(sharedRequest(*Context));
  absl::StatusOr<std::vector<CorpusInput>> Inputs =
      findInputs(Sweep.Corpus, allowsCompilationDatabase(*Context));
  if (!Inputs.ok())
    return storeFalseStart(*Service, Inputs.status());

  v1::SweepStart Start = makeStart(Sweep.Name, Query);
  v1::Sweep &Planned = *Start.mutable_sweep();
  Planned.set_shard_count(Sweep.SlurmShards ? Sweep.SlurmShards
                                            : Sweep.ShardCount);
  Planned.set_lit(Sweep.AreLitTests);
  setPlan(Planned, *Inputs, *Context);

  catchInterruptions();
  unsigned Jobs = UI.Where.Jobs;
  absl::StatusOr<std::string> SweepId;
  if (Sweep.SlurmShards) {
    Sweep.Slurm.SweepArguments =
        definitionOf(*App.get_subcommand("sweep"), Request);
    Sweep.Slurm.Jobs = Jobs;
    SweepId = runOnSlurm(*Service, Sweep.Slurm, Start);
  } else {
    Start.mutable_shard()->set_index(Sweep.Shard);
    SweepId = runShard(Start, *Inputs, *Context, Jobs ? Jobs : cores());
  }
  if (wasInterrupted()) {
    StatusLine().say("interrupted; the same command resumes the sweep");
    return ExitInterrupted;
  }

  ASSIGN_OR_RETURN(*Query.mutable_sweep(), SweepId);
  if (Sweep.ShardCount > 1)
    Query.set_shard(Sweep.Shard);
  ASSIGN_OR_RETURN(v1::SweepReport Report, Service->getSweep(Query));
  if (std::ranges::any_of(*Inputs, isCompiledForLto))
    Report.add_notes("for the commands with -flto, only the passes before the "
                     "link ran; `passblame check --lto` checks the rest");
  return printSweep(Report);
}

void CommandLine::addNameAndJobsOptions(CLI::App &Command) {
  Command
      .add_option("--name", Sweep.Name,
                  "A name that links the runs of one sweep, such as nightly")
      ->type_name("NAME");
  Command
      .add_option("-j,--jobs", UI.Where.Jobs,
                  "Number of parallel jobs (default: one per core)")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
}

void CommandLine::addCorpusOptions(CLI::App &Command) {
  addList(Command, "--include", Sweep.Corpus.Includes,
          "Check only the files and folders that match this pattern")
      ->type_name("GLOB");
  addList(Command, "--exclude", Sweep.Corpus.Excludes,
          "Skip the files and folders that match this pattern")
      ->type_name("GLOB");
}

void CommandLine::addSweepCommand() {
  CLI::App &Command = add(
      "sweep", "Check many modules, and group the findings by bug",
      "sweep corpus -p 'default<O2>' --codegen --name nightly --baseline "
      "nightly\n  passblame sweep --lit llvm/test/Transforms",
      [this] { return sweep(); }, Formats::All);
  Command
      .add_option("PATH", Sweep.Corpus.Paths,
                  "Folders, modules, a compile_commands.json, and lists: "
                  "@FILE, FILE.txt, or - for standard input. `-- opt|llc "
                  "ARGS...` may follow")
      ->required();
  addCorpusOptions(Command);
  addList(Command, "-p,--passes", Request.Pipelines,
          "A pipeline; repeat it for several (default: default<O2>)")
      ->type_name("PIPELINE");
  addList(Command, "--target", Request.Targets,
          "Targets to use in place of each module's own, as in aarch64,riscv64")
      ->delimiter(',')
      ->type_name("TRIPLE");
  Command.add_flag("--lit", Sweep.AreLitTests,
                   "Check the opt and llc commands of each file's RUN lines");
  addToolOptions(Command);
  addCheckOptions(Command);
  addNameAndJobsOptions(Command);
  addGateOptions(Command);

  CLI::Option *Shard = Command.add_option_function<std::string>(
      "--shard",
      [this](const std::string &Text) {
        size_t Slash = Text.find('/');
        if (Slash == std::string::npos ||
            !absl::SimpleAtoi(Text.substr(0, Slash), &Sweep.Shard) ||
            !absl::SimpleAtoi(Text.substr(Slash + 1), &Sweep.ShardCount) ||
            Sweep.Shard >= Sweep.ShardCount)
          throw CLI::ValidationError("--shard",
                                     "takes I/N, with I from 0 to N-1");
        Sweep.IsShard = true;
      },
      "Run the Ith of N parts, counted from 0");
  CLI::Option *Shards =
      Command
          .add_option("--shards", Sweep.SlurmShards,
                      "Number of tasks in the Slurm job array")
          ->type_name("N")
          ->check(CLI::Range(1, 10'000).description(""))
          ->excludes(Shard->type_name("I/N"));
  CLI::Option *Executor =
      Command.add_option("--executor", "Run it as a Slurm job array")
          ->type_name("slurm")
          ->check(CLI::IsMember({"slurm"}).description(""))
          ->needs(Shards);
  Shards->needs(Executor);
  Command
      .add_option("--work-dir", Sweep.Slurm.Folder,
                  "A folder that the nodes share (default: this one)")
      ->type_name("DIR")
      ->check(CLI::Validator(CLI::ExistingDirectory).description(""))
      ->needs(Executor);
  addList(Command, "--sbatch", Sweep.Slurm.SbatchArguments,
          "An option for sbatch, as in --sbatch=--partition=batch")
      ->type_name("OPTION")
      ->needs(Executor);
}

} // namespace passblame
