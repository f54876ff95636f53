// The commands that run sweeps, and that judge them.

#include "client/base/Files.h"
#include "client/cli/CommandLine.h"

#include <absl/strings/numbers.h>

namespace passblame {

/// The options of \p Command that decide what is swept, as they were given.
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

void CommandLine::addGateOptions(CLI::App &Command, bool HasBaseline) {
  if (HasBaseline)
    Command
        .add_option("--baseline", Sweep.Gate.Baseline,
                    "Fail only on what is worse than in this sweep; a name "
                    "stands for its last sweep that passed")
        ->type_name("SWEEP");
  Command
      .add_option("--known", Sweep.Gate.Known,
                  "Fail only on groups whose ID starts no line of this file")
      ->type_name("FILE");
  Command.add_flag("--accept-unchecked", Sweep.Gate.AcceptsUnchecked,
                   "Do not fail on entries that are no longer checked");
}

void CommandLine::addSweepCommands() {
  CLI::App &Command = add(
      "sweep", "Check whole corpora, and group what is found",
      "sweep corpus -p 'default<O2>' --codegen --name nightly --baseline "
      "nightly\n  passblame sweep --lit llvm/test/Transforms",
      [this] {
        if (Sweep.Slurm.Shards) {
          Sweep.ShardCount = Sweep.Slurm.Shards;
          Sweep.Slurm.Definition =
              definitionOf(*App.get_subcommand("sweep"), Request);
        }
        return sweep(User, Sweep);
      },
      Formats::All);
  Command
      .add_option("PATH", Sweep.Corpus.Paths,
                  "Folders, modules, a compile_commands.json, and lists: "
                  "@FILE, FILE.txt, or - for standard input. `-- opt|llc "
                  "ARGS...` may follow")
      ->required();
  addList(Command, "--include", Sweep.Corpus.Includes,
          "Take only what has such a name, or lies in such a folder")
      ->type_name("GLOB");
  addList(Command, "--exclude", Sweep.Corpus.Excludes, "Leave that out")
      ->type_name("GLOB");
  addList(Command, "-p,--passes", Sweep.Pipelines,
          "A pipeline; repeat it for several (default: default<O2>)")
      ->type_name("PIPELINE");
  addList(Command, "--target", Sweep.Targets,
          "Targets to use in place of each module's own, as in aarch64,riscv64")
      ->delimiter(',')
      ->type_name("TRIPLE");
  Command.add_flag("--lit", Sweep.UsesRunLines,
                   "Check the opt and llc commands of each file's RUN lines");
  addToolOptions(Command);
  addCheckOptions(Command);
  Command
      .add_option("--name", Sweep.Name, "What to call it, night after night")
      ->type_name("NAME");
  addGateOptions(Command);
  Command
      .add_option("-j,--jobs", Sweep.Jobs,
                  "Jobs at once (default: one per core)")
      ->type_name("N")
      ->check(CLI::Range(1, 1024).description(""));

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
      Command.add_option("--shards", Sweep.Slurm.Shards, "Tasks of the array")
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

  CLI::App &Report = add(
      "report", "Print a stored sweep, and answer as sweep does",
      "report nightly --baseline nightly --format markdown",
      [this] { return reportSweep(User, Id, Sweep.Gate); }, Formats::All);
  Report.add_option("SWEEP", Id, SweepHelp)
      ->required()
      ->transform(escapeIfBinary);
  addGateOptions(Report);

  CLI::App &Compare = add(
      "compare", "Say what is new, fixed and unchanged between two sweeps",
      "compare nightly~1 nightly",
      [this] { return reportSweep(User, Id, Sweep.Gate); }, Formats::All);
  Compare.add_option("OLD", Sweep.Gate.Baseline, SweepHelp)->required();
  Compare.add_option("NEW", Id, "The same")
      ->required()
      ->transform(escapeIfBinary);
  addGateOptions(Compare, /*HasBaseline=*/false);

  CLI::App &Import = add(
      "import", "Merge the sweeps of other databases, and answer as sweep does",
      "import shard-*.db --db all.db",
      [this] { return importSweeps(User, Databases, Sweep.Gate); },
      Formats::All);
  Import.add_option("DATABASE", Databases, "They are left as they are")
      ->required();
  addGateOptions(Import);

  CLI::App &Triage = add(
      "triage", "Note that a group is already reported",
      "triage 3f9c21ab --known https://github.com/llvm/llvm-project/issues/N",
      [this] { return triage(User, Id, Url); });
  takeId(Triage, "GROUP");
  CLI::App &Choice = *Triage.add_option_group("Choice")->require_option(1);
  Choice.add_option("--known", Url, "Where it is reported")
      ->type_name("URL")
      ->transform(escapeIfBinary)
      ->check(notEmpty());
  Choice.add_flag("--reopen")->description("Forget that");
}

} // namespace passblame
