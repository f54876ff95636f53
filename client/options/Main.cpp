// passblame: the commands that deal with one request, job or finding.

#include "client/Files.h"
#include "client/options/CommandLine.h"
#include "server/Server.h"

namespace passblame {

CommandLine::CommandLine() {
  App.set_version_flag("--version",
                       [] { return describeVersion("passblame"); });
  App.require_subcommand(0, 1);
  App.footer("Exit status: 0 clean, 1 finding, 2 wrong usage, 125 no pass can "
             "be judged.\n\nExample:\n  passblame check -- opt -O2 in.ll");
  addCommonOptions(App, Formats::Plain);
  addRequestCommands();
  addReproCommand();
  addSweepCommands();
  addLookupCommands();
  addUpkeepCommands();
}

ExitCode CommandLine::run(std::vector<std::string> Words) {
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
    return User.fail(
        absl::InvalidArgumentError(std::string(Wrong.what()) + "; see --help"));
  }
  if (!Action) {
    std::cerr << App.help();
    return ExitUsage;
  }
  Exit Result = Action();
  return Result.ok() ? *Result : User.fail(Result.status());
}

void CommandLine::addCommonOptions(CLI::App &Command, Formats Kinds) {
  constexpr const char *Group = "The service";
  Location &Where = User.Where;
  for (auto [Name, Value, Type, Help] :
       {std::tuple{"--server", &Where.Server, "ADDRESS",
                   "Use passblamed at HOST:PORT, grpcs://HOST:PORT or "
                   "unix:PATH (default: $PASSBLAME_SERVER)"},
        {"--db", &Where.Database, "FILE",
         "Use no daemon, and this database (default: under $XDG_DATA_HOME)"},
        {"--token-file", &Where.TokenFile, "FILE",
         "Holds your token (default: $PASSBLAME_TOKEN is the token)"},
        {"--ca-cert", &Where.CaFile, "FILE",
         "Use TLS, and trust this authority (for grpcs://, default: "
         "$PASSBLAME_CA_CERT)"}})
    Command.add_option(Name, *Value, Help)->type_name(Type)->group(Group);
  Command
      .add_option("--retry", Where.RetrySeconds,
                  "How long to try a daemon that is away or busy")
      ->type_name("SECONDS")
      ->capture_default_str()
      ->group(Group);
  for (auto [Name, Value, Help] :
       {std::tuple{"--insecure", &Where.IsInsecure,
                   "Send the token to another machine without TLS"},
        {"--no-sandbox", &Where.NoSandbox,
         "Without a daemon, run LLVM unconfined"}})
    Command.add_flag(Name, *Value, Help)->group(Group);
  std::vector<std::string> Names{"text", "json"};
  if (Kinds == Formats::All)
    Names.insert(Names.end(), {"junit", "sarif", "markdown", "html"});
  Command.add_option("--format", User.Format, "The form of the output")
      ->check(CLI::IsMember(Names));
}

CLI::App &CommandLine::add(const char *Name, const char *Purpose,
                           const char *Example,
                           const std::function<Exit()> &Run, Formats Kinds) {
  CLI::App &Command = *App.add_subcommand(Name, Purpose);
  Command.footer(std::string("Example:\n  passblame ") + Example);
  Command.callback([this, Run] { Action = Run; });
  addCommonOptions(Command, Kinds);
  return Command;
}

static CLI::Validator seconds() {
  return {[](const std::string &Text) {
            return std::strtod(Text.c_str(), nullptr) > 0
                       ? ""
                       : "takes a number of seconds above zero";
          },
          ""};
}

void CommandLine::addInputOptions(CLI::App &Command) {
  Command.add_option("FILE", Request.Files,
                     "Text IR, bitcode or machine IR, or - for standard "
                     "input. Or paste `-- opt|llc|clang ARGS...`");
  Command
      .add_option("--lto", Request.Lto,
                  "The files are the objects of a link of this kind")
      ->check(CLI::IsMember({"thin", "full"}));
  Command
      .add_option_function<std::string>(
          "-p,--passes",
          [this](const std::string &Text) { Request.Pipeline = Text; },
          "The optimiser's pipeline (default: default<O2>)")
      ->type_name("PIPELINE");
  addToolOptions(Command);
}

void CommandLine::addToolOptions(CLI::App &Command) {
  Command.add_flag("--codegen", Request.Codegen,
                   "Pass the result on to the code generator");
  addList(Command, "--llvm", Request.Llvms,
          "The toolchain; check and sweep take several, as in 19,22")
      ->delimiter(',')
      ->type_name("NAME");
  addList(Command, "--load-pass-plugin", Request.Plugins, "A pass plugin")
      ->type_name("FILE");
}

void CommandLine::addLimitOptions(CLI::App &Command) {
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

void CommandLine::addLabelOption(CLI::App &Command, const char *Help) {
  Command
      .add_option_function<std::vector<std::string>>(
          "--label",
          [this](const std::vector<std::string> &Labels) {
            for (const std::string &Label : Labels) {
              size_t Equals = Label.find('=');
              if (Equals == 0 || Equals == std::string::npos)
                throw CLI::ValidationError("--label", "takes NAME=VALUE");
              Request.Labels[Label.substr(0, Equals)] =
                  Label.substr(Equals + 1);
            }
            Listing.mutable_filter()->mutable_labels()->insert(
                Request.Labels.begin(), Request.Labels.end());
          },
          Help)
      ->type_name("NAME=VALUE")
      ->transform(escapeIfBinary)
      ->allow_extra_args(false);
}

void CommandLine::addCheckOptions(CLI::App &Command) {
  addList(Command, "--checks", Request.Checks,
          "What to look for (default: verify,debug-variance)")
      ->delimiter(',')
      ->check(oneOf<v1::Check>());
  addList(Command, "--metadata", Request.Metadata,
          "What metadata-loss follows: tbaa (the default), alias.scope, "
          "noalias, range, nonnull, prof")
      ->delimiter(',')
      ->type_name("KIND");
  Command
      .add_option("--debug-info", Request.DebugInfo,
                  "The debug twin's; auto is the module's own if it has any")
      ->check(oneOf<v1::DebugInfo>());
  addLimitOptions(Command);
  Command.add_flag("--exhaustive", Request.Exhaustive,
                   "Verify everything after every pass, changed or not");
  Command.add_flag("--no-cache", Request.NoCache,
                   "Run even if the answer is stored");
  addLabelOption(Command, "A label to find it by, as in commit=5be2");
}

void CommandLine::addRequestCommands() {
  CLI::App &Check = add(
      "check", "Name the pass that breaks a module or depends on debug info",
      "check in.ll -p 'default<O2>' --codegen\n"
      "  passblame check -- llc -mtriple=aarch64 -O2 in.ll\n"
      "  passblame check -- clang -O2 -g -c foo.c",
      [this] { return check(User, Request, Manner); }, Formats::All);
  addInputOptions(Check);
  addCheckOptions(Check);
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

void CommandLine::takeId(CLI::App &Command, const char *Name) {
  Command.add_option(Name, Id, "Any unique start of it will do")
      ->required()
      ->transform(escapeIfBinary);
}

void CommandLine::addReproCommand() {
  CLI::App &Command =
      add("repro", "Write a finding's reproducer, lit test and bug report",
          "repro 7f3a91c2 -o bug --reduce",
          [this] { return reproduce(User, Id, Repro); });
  takeId(Command);
  Command.add_option("-o,--output", Repro.Folder, "A new or empty folder")
      ->type_name("DIR")
      ->required();
  CLI::Option *Reduce = Command.add_flag("--reduce", Repro.Reduces,
                                         "Shrink the pipeline and the module");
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

void CommandLine::addPageOptions(CLI::App &Command) {
  v1::Page &Page = *Listing.mutable_page();
  Command
      .add_option_function<unsigned>(
          "--limit", [&Page](unsigned Size) { Page.set_size(Size); },
          "Entries on a page (default: 50)")
      ->check(CLI::Range(1, 1000));
  Command
      .add_option("--page", *Page.mutable_token(),
                  "The token that the previous page ends with")
      ->type_name("TOKEN");
}

void CommandLine::addLookupCommands() {
  takeId(add("show", "Print a stored job, finding or group", "show 7f3a91c2",
             [this] { return show(User, Id); }));
  addFilterOptions(add("findings", "List the stored findings, newest first",
                       "findings --pass instcombine --label commit=5be2",
                       [this] { return listFindings(User, Listing); }));
  addPageOptions(add("jobs", "List the jobs, newest first",
                     "jobs --format json",
                     [this] { return listJobs(User, Listing.page()); }));
  takeId(add(
      "wait", "Wait for a job, and answer as check does",
      "wait \"$(passblame check --no-wait in.ll)\"",
      [this] { return waitForJob(User, Id); }, Formats::All));
  takeId(add("cancel", "Cancel a queued or running job", "cancel 5be2",
             [this] { return cancelJob(User, Id); }));
  add("toolchains", "List the LLVMs that --llvm can name", "toolchains",
      [this] { return listToolchains(User); });
  add("web", "Serve the database's pages to your browser",
      "web --db results.db", [this] { return servePages(User, Http); })
      .add_option("--http", Http, "A loopback HOST:PORT")
      ->type_name("ADDRESS")
      ->capture_default_str();
}

} // namespace passblame

int main(int Count, char **Arguments) try {
  return passblame::CommandLine().run({Arguments + 1, Arguments + Count});
} catch (const std::exception &Failure) {
  std::fprintf(stderr, "error: %s\n", Failure.what());
  return passblame::ExitNoJudgement;
}
