// passblame sweep

#include "client/base/Files.h"
#include "client/base/Terminal.h"
#include "client/cli/CommandLine.h"
#include "client/inputs/CompilationDatabase.h"
#include "client/inputs/ToolCommand.h"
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

absl::Status setSweepRules(InputContext &Context, const RequestOptions &Request,
                           bool AreLitTests) {
  if (AreLitTests && (Request.Command || Request.Codegen ||
                      !Request.Pipelines.empty() || !Request.Targets.empty()))
    return absl::InvalidArgumentError(
        "--lit takes its commands from the tests, so it cannot go with -p, "
        "--codegen, --target or a command after --");
  for (const std::string &Plugin : Request.Plugins)
    if (!std::filesystem::exists(Plugin))
      return absl::InvalidArgumentError("cannot read the plugin " + Plugin);
  std::optional<Draft> Command;
  if (Request.Command) {
    ASSIGN_OR_RETURN(Command, draftToolCommand(*Request.Command, Context));
    if (Command->Module != "-" || !Command->Folder.empty() ||
        !Request.Pipelines.empty())
      return absl::InvalidArgumentError("a command after -- takes the place of "
                                        "-p, and names no input or folder");
  }
  return setCorpusRules(Context, AreLitTests, std::move(Command));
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
                                      const v1::SweepQuery &Query) {
  HasStartedSweep = true;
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

Exit CommandLine::storeFalseStart(const Exit &Result) {
  const absl::Status &Failure = Result.status();
  if (Result.ok() || Sweep.Name.empty() || HasStartedSweep ||
      absl::IsUnavailable(Failure) || wasInterrupted())
    return Result;
  absl::StatusOr<Connection *> Service = UI.connect(IfNoDatabase::Create);
  if (!Service.ok())
    return Result;
  v1::EntryList Input;
  v1::Entry &Only = *Input.add_entries();
  Only.set_path("(the command line)");
  Only.set_verdict(v1::VERDICT_INVALID_INPUT);
  Only.set_reason(escapeIfBinary(std::string(Failure.message())));
  v1::SweepStart Start = makeStart(Sweep.Name, {});
  Start.mutable_sweep()->set_plan(Sha256().add(Only.reason()).hex());
  Start.mutable_sweep()->set_inputs(1);
  Start.mutable_sweep()->set_shard_count(1);
  // The failure itself is what the user has to hear of.
  (*Service)
      ->runSweep(
          Start, [&] { return std::exchange(Input, {}); },
          [](const v1::SweepProgress &) { return true; })
      .IgnoreError();
  return Result;
}

static bool isCompiledForLto(const CorpusInput &File) {
  for (const BuildCommand &Command : File.Commands)
    for (const std::string &Word : Command.Words)
      if (Word == "-flto" || Word.starts_with("-flto="))
        return true;
  return false;
}

Exit CommandLine::sweep() {
  ASSIGN_OR_RETURN(v1::SweepQuery Query, Gate.makeQuery());
  ASSIGN_OR_RETURN(Connection * Service, UI.connect(IfNoDatabase::Create));
  ASSIGN_OR_RETURN(InputContext Context, Request.makeContext(*Service));
  RETURN_IF_ERROR(setSweepRules(Context, Request, Sweep.AreLitTests));
  UI.rememberPlugins(
      Context.Corpus->Command.value_or(Draft()).complete(Context.Template));
  if (!Gate.Baseline.empty() && Gate.Baseline != Sweep.Name)
    RETURN_IF_ERROR(resolveBaseline(*Service, Query));
  ASSIGN_OR_RETURN(
      std::vector<CorpusInput> Inputs,
      findInputs(Sweep.Corpus, allowsCompilationDatabase(Context)));

  v1::SweepStart Start = makeStart(Sweep.Name, Query);
  v1::Sweep &Planned = *Start.mutable_sweep();
  Planned.set_shard_count(Sweep.SlurmShards ? Sweep.SlurmShards
                                            : Sweep.ShardCount);
  Planned.set_lit(Sweep.AreLitTests);
  setPlan(Planned, Inputs, Context);

  catchInterruptions();
  unsigned Jobs = UI.Where.Jobs;
  absl::StatusOr<std::string> SweepId;
  if (Sweep.SlurmShards) {
    if (std::ranges::count(Sweep.Corpus.Paths, "-"))
      return absl::InvalidArgumentError(
          "the nodes cannot read standard input; put the list in a file");
    Sweep.Slurm.SweepArguments =
        definitionOf(*App.get_subcommand("sweep"), Request);
    Sweep.Slurm.Jobs = Jobs;
    SweepId = runOnSlurm(*Service, Sweep.Slurm, Start);
  } else {
    Start.mutable_shard()->set_index(Sweep.Shard);
    SweepId = runShard(Start, Inputs, Context, Jobs ? Jobs : cores());
  }
  if (wasInterrupted()) {
    StatusLine().say("interrupted; the same command resumes the sweep");
    return ExitInterrupted;
  }

  ASSIGN_OR_RETURN(*Query.mutable_sweep(), SweepId);
  if (Sweep.ShardCount > 1)
    Query.set_shard(Sweep.Shard);
  ASSIGN_OR_RETURN(v1::SweepReport Report, Service->getSweep(Query));
  if (std::ranges::any_of(Inputs, isCompiledForLto))
    Report.add_notes("of the commands with -flto, only the passes before the "
                     "link ran; `passblame check --lto` checks the rest");
  return printSweep(Report);
}

void CommandLine::addNameAndJobsOptions(CLI::App &Command) {
  Command
      .add_option("--name", Sweep.Name, "What to call it, night after night")
      ->type_name("NAME");
  Command
      .add_option("-j,--jobs", UI.Where.Jobs,
                  "Jobs at once (default: one per core)")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));
}

void CommandLine::addCorpusOptions(CLI::App &Command) {
  addList(Command, "--include", Sweep.Corpus.Includes,
          "Take only what has such a name, or lies in such a folder")
      ->type_name("GLOB");
  addList(Command, "--exclude", Sweep.Corpus.Excludes, "Leave that out")
      ->type_name("GLOB");
}

void CommandLine::addSweepCommand() {
  CLI::App &Command = add(
      "sweep", "Check whole corpora, and group what is found",
      "sweep corpus -p 'default<O2>' --codegen --name nightly --baseline "
      "nightly\n  passblame sweep --lit llvm/test/Transforms",
      [this] { return storeFalseStart(sweep()); }, Formats::All);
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
      },
      "Run the Ith of N parts, counted from 0");
  CLI::Option *Shards =
      Command.add_option("--shards", Sweep.SlurmShards, "Tasks of the array")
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
