// passblame: the command line.

#include "client/Commands.h"
#include "client/Files.h"
#include "proto/Names.h"

#include <CLI/CLI.hpp>

using namespace passblame;

namespace {

class CommandLine {
public:
  CommandLine() {
    App.set_version_flag("--version", "passblame " PASSBLAME_VERSION);
    App.require_subcommand(0, 1);
    App.footer(
        "Exit status: 0 clean, 1 finding, 2 wrong usage, 125 no pass can "
        "be judged.\n\nExample:\n  passblame check -- opt -O2 in.ll");
    addCommonOptions(App);
    addRequestCommands();
    addReproCommand();
    addLookupCommands();
  }

  ExitCode run(std::vector<std::string> Words) {
    if (auto Dashes = std::ranges::find(Words, "--"); Dashes != Words.end()) {
      Request.Command.emplace(Dashes + 1, Words.end());
      Words.erase(Dashes, Words.end());
    }
    try {
      std::ranges::reverse(Words);
      App.parse(Words);
    } catch (const CLI::Success &Asked) {
      App.exit(Asked);
      return ExitClean;
    } catch (const CLI::ParseError &Wrong) {
      return User.fail(absl::InvalidArgumentError(std::string(Wrong.what()) +
                                                  "; see --help"));
    }
    if (!Action) {
      std::cerr << App.help();
      return ExitUsage;
    }
    Exit Result = Action();
    return Result.ok() ? *Result : User.fail(Result.status());
  }

private:
  void addCommonOptions(CLI::App &Command) {
    Command
        .add_option("--server", User.Where.Server,
                    "Use passblamed at HOST:PORT or unix:PATH (default: "
                    "$PASSBLAME_SERVER)")
        ->type_name("ADDRESS");
    Command
        .add_option("--db", User.Where.Database,
                    "Use no daemon, and this database (default: under "
                    "$XDG_DATA_HOME)")
        ->type_name("FILE");
    Command.add_option("--format", User.Format, "The form of the output")
        ->check(CLI::IsMember({"text", "json"}));
  }

  CLI::App &add(const char *Name, const char *Purpose, const char *Example,
                const std::function<Exit()> &Run) {
    CLI::App &Command = *App.add_subcommand(Name, Purpose);
    Command.footer(std::string("Example:\n  passblame ") + Example);
    Command.callback([this, Run] { Action = Run; });
    addCommonOptions(Command);
    return Command;
  }

  /// One word for each use of the option, so that it cannot swallow the file.
  static CLI::Option *addList(CLI::App &Command, const char *Name,
                              std::vector<std::string> &List,
                              const char *Help) {
    return Command.add_option(Name, List, Help)->allow_extra_args(false);
  }

  static CLI::Validator seconds() {
    return {[](const std::string &Text) {
              return std::strtod(Text.c_str(), nullptr) > 0
                         ? ""
                         : "takes a number of seconds above zero";
            },
            ""};
  }

  template <typename Enum> static CLI::Validator oneOf() {
    std::vector<std::string> Names;
    for (const auto &[Name, Value] : spellings<Enum>())
      Names.push_back(Name);
    return CLI::IsMember(Names);
  }

  void addInputOptions(CLI::App &Command) {
    Command.add_option("FILE", Request.File,
                       "Text IR, bitcode or machine IR, or - for standard "
                       "input. Or paste `-- opt|llc ARGS...`");
    Command
        .add_option_function<std::string>(
            "-p,--passes",
            [this](const std::string &Text) { Request.Pipeline = Text; },
            "The optimiser's pipeline (default: default<O2>)")
        ->type_name("PIPELINE");
    Command.add_flag("--codegen", Request.Codegen,
                     "Pass the result on to the code generator");
    addList(Command, "--llvm", Request.Llvms,
            "The toolchain; check takes several, as in 19,22")
        ->delimiter(',')
        ->type_name("NAME");
    addList(Command, "--load-pass-plugin", Request.Plugins, "A pass plugin")
        ->type_name("FILE");
  }

  void addLimitOptions(CLI::App &Command) {
    Command.add_option("--timeout", Request.Timeout, "CPU time of one run")
        ->type_name("SECONDS")
        ->check(seconds())
        ->capture_default_str();
    Command
        .add_option("--memory-limit", Request.MemoryLimit,
                    "Memory of one run (default: 4096 + 32 times the module)")
        ->type_name("MIB")
        ->check(CLI::Range(16, 1 << 24).description(""));
  }

  void addRequestCommands() {
    CLI::App &Check = add(
        "check", "Name the pass that breaks a module or depends on debug info",
        "check in.ll -p 'default<O2>' --codegen\n"
        "  passblame check -- llc -mtriple=aarch64 -O2 in.ll",
        [this] { return check(User, Request, Manner); });
    addInputOptions(Check);
    addList(Check, "--checks", Request.Checks,
            "What to look for (default: verify,debug-variance)")
        ->delimiter(',')
        ->check(oneOf<v1::Check>());
    Check
        .add_option("--debug-info", Request.DebugInfo,
                    "The debug twin's; auto is the module's own if it has any")
        ->check(oneOf<v1::DebugInfo>());
    addLimitOptions(Check);
    Check.add_flag("--exhaustive", Request.Exhaustive,
                   "Verify everything after every pass, changed or not");
    Check.add_flag("--no-cache", Manner.NoCache,
                   "Run even if the answer is stored");
    CLI::Option *Output =
        Check
            .add_option("--output", Manner.Output,
                        "Write what the stock tool would have written")
            ->type_name("FILE");
    Check.add_flag("-S", Request.WritesText, "Make opt's output text");
    Check.add_flag("--no-wait", Manner.NoWait, "Print the job's ID and return")
        ->excludes(Output);

    CLI::App &Bisect =
        add("bisect", "Find the pass after which your own test fails",
            "bisect --test './run.sh {}' -- opt -O2 in.ll",
            [this] { return bisect(User, Request, Test); });
    Bisect
        .add_option(
            "--test", Test,
            "A shell command, with {} for the tool's output. It exits as for "
            "`git bisect run`: 0 good, 125 skip, other values below 128 bad")
        ->type_name("COMMAND")
        ->required();
    addInputOptions(Bisect);
    addLimitOptions(Bisect);

    addInputOptions(add("pipeline", "Print the passes that a request would run",
                        "pipeline -- llc -mtriple=riscv64 -O2",
                        [this] { return listPasses(User, Request); }));
  }

  void takeId(CLI::App &Command) {
    Command.add_option("ID", Id, "Any unique start of it will do")
        ->required()
        ->transform(escapeIfBinary);
  }

  void addReproCommand() {
    CLI::App &Command =
        add("repro", "Write a finding's reproducer, lit test and bug report",
            "repro 7f3a91c2 -o bug --reduce",
            [this] { return reproduce(User, Id, Repro); });
    takeId(Command);
    Command.add_option("-o,--output", Repro.Folder, "A new or empty folder")
        ->type_name("DIR")
        ->required();
    CLI::Option *Reduce = Command.add_flag(
        "--reduce", Repro.Reduces, "Shrink the pipeline and the module");
    Command
        .add_option("--budget", Repro.BudgetSeconds,
                    "Time after which reduction keeps what it has")
        ->type_name("SECONDS")
        ->check(seconds())
        ->capture_default_str()
        ->needs(Reduce);
    Command
        .add_option("--tools", Repro.Tools,
                    "The folder of that LLVM's opt, llc and llvm-reduce "
                    "(default: as `passblame toolchains` says)")
        ->type_name("DIR");
    Command.add_flag("--no-cache", Repro.NoCache,
                     "Make one even if one is stored");
  }

  void addLookupCommands() {
    auto TakePage = [this](CLI::App &Command) {
      Command
          .add_option_function<unsigned>(
              "--limit", [this](unsigned Size) { Page.set_size(Size); },
              "Entries on a page (default: 50)")
          ->check(CLI::Range(1, 1000));
      Command
          .add_option("--page", *Page.mutable_token(),
                      "The token that the previous page ends with")
          ->type_name("TOKEN");
    };
    takeId(add("show", "Print a stored job or finding", "show 7f3a91c2",
               [this] { return show(User, Id); }));
    TakePage(add("findings", "List the stored findings, newest first",
                 "findings --limit 10",
                 [this] { return listFindings(User, Page); }));
    TakePage(add("jobs", "List the jobs, newest first", "jobs --format json",
                 [this] { return listJobs(User, Page); }));
    takeId(add("wait", "Wait for a job, and answer as check does",
               "wait \"$(passblame check --no-wait in.ll)\"",
               [this] { return waitForJob(User, Id); }));
    takeId(add("cancel", "Cancel a queued or running job", "cancel 5be2",
               [this] { return cancelJob(User, Id); }));
    add("toolchains", "List the LLVMs that --llvm can name", "toolchains",
        [this] { return listToolchains(User); });
  }

  CLI::App App{"Names the LLVM pass that did it.", "passblame"};
  std::function<Exit()> Action;
  Console User;
  RequestOptions Request;
  CheckOptions Manner;
  ReproOptions Repro;
  std::string Test;
  std::string Id;
  v1::Page Page;
};

} // namespace

int main(int Count, char **Arguments) try {
  return CommandLine().run({Arguments + 1, Arguments + Count});
} catch (const std::exception &Failure) {
  std::fprintf(stderr, "error: %s\n", Failure.what());
  return ExitNoJudgement;
}
