// The commands that run passes on one module.

#include "client/base/Files.h"
#include "client/cli/CommandLine.h"
#include "support/text/Strings.h"

namespace passblame {

static CLI::Validator seconds() {
  return {[](const std::string &Text) {
            return std::strtod(Text.c_str(), nullptr) > 0
                       ? ""
                       : "takes a number of seconds above zero";
          },
          ""};
}

CLI::Validator CommandLine::notEmpty() {
  return {[](const std::string &Text) {
            return Text.empty() ? "cannot be empty" : "";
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
  Command
      .add_option("--target", Request.Target,
                  "A target to use in place of the module's own")
      ->type_name("TRIPLE")
      ->check(notEmpty());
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
  Command
      .add_option("--timeout", Request.Timeout,
                  "CPU time of one run (default: 300)")
      ->type_name("SECONDS")
      ->check(seconds());
  Command
      .add_option(
          "--memory-limit", Request.MemoryLimit,
          "Address space of one run (default: 4096 + 32 times the module)")
      ->type_name("MIB")
      ->check(CLI::Range(16, 1 << 24).description(""));
}

void CommandLine::addLabelOption(CLI::App &Command, const char *Help) {
  Command
      .add_option_function<std::vector<std::string>>(
          "--label",
          [this](const std::vector<std::string> &Labels) {
            for (const std::string &Text : Labels) {
              auto Label = splitLabel(Text);
              if (!Label)
                throw CLI::ValidationError("--label", "takes NAME=VALUE");
              Request.Labels[Label->first] = Label->second;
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
          .add_option("-o,--output", Manner.Output,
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

void CommandLine::addReproCommand() {
  CLI::App &Command = add("repro",
                          "Write a reproducer, a lit test and a bug report for "
                          "a finding or a group",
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
                  "The folder of that LLVM's opt, llc and other tools "
                  "(default: as `passblame toolchains` says)")
      ->type_name("DIR");
  addList(Command, "--load-pass-plugin", Repro.Allowed.Plugins,
          "Your copy of a plugin that the finding needs")
      ->type_name("FILE")
      ->check(CLI::Validator(CLI::ExistingFile).description(""));
  addList(Command, "--keep-option", Repro.Allowed.Options,
          "Keep the finding's option of this name, even if it could run, load "
          "or write something")
      ->type_name("NAME");
  Command.add_flag("--no-cache", Repro.NoCache,
                   "Make one even if one is stored");
}

} // namespace passblame
