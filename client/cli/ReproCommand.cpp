// passblame repro

#include "client/base/Files.h"
#include "client/base/Output.h"
#include "client/cli/CommandLine.h"
#include "client/inputs/command/ToolchainChoice.h"
#include "client/render/Lists.h"
#include "support/process/Interruption.h"

namespace passblame {

absl::StatusOr<v1::Sighting> lookUpFinding(Connection &Service,
                                           const std::string &Id) {
  absl::StatusOr<v1::Sighting> Seen = Service.getFinding(Id);
  if (!absl::IsNotFound(Seen.status()))
    return Seen;
  absl::StatusOr<v1::Group> Group = Service.getGroup(Id);
  if (absl::IsNotFound(Group.status()))
    return absl::NotFoundError(
        "no finding or group has the ID '" + Id +
        "'; `passblame findings` lists those stored here");
  RETURN_IF_ERROR(Group.status());
  // A group's own copy of its example lacks the diffs.
  return Service.getFinding(Group->example().finding().id());
}

static Exit writeReproducer(Console &UI, const std::string &Id, ReproTask Task,
                            const std::string &Folder) {
  RETURN_IF_ERROR(checkOutputFolder(Folder));
  ASSIGN_OR_RETURN(Connection * Service, UI.connect());
  ASSIGN_OR_RETURN(v1::Sighting Seen, lookUpFinding(*Service, Id));
  for (std::string &Llvm : Task.Llvms) {
    ASSIGN_OR_RETURN(Llvm, resolveLlvm(Llvm, *Service));
  }
  Task.ConfinesTools = !UI.Where.NoSandbox;
  ASSIGN_OR_RETURN(ReproResult Result, reproduce(*Service, Seen, Task));
  RETURN_IF_ERROR(writeOutputFolder(Folder, Result.Files, "repro.sh"));
  Result.Summary.set_folder(escapeIfBinary(Folder));
  UI.print(Result.Summary, render);
  return wasInterrupted() ? ExitInterrupted : ExitClean;
}

CLI::Option *CommandLine::addKeepOption(CLI::App &Command) {
  return addList(Command, "--keep-option", Repro.Allowed.Options,
                 "Keep this option of the finding's command, even if it could "
                 "run, load or write something")
      ->type_name("NAME");
}

CLI::Option *CommandLine::addBaselineToolsOption(CLI::App &Command) {
  return Command
      .add_option(
          "--baseline-tools", Repro.BaselineTools,
          "For a regression: the bin folder of the baseline A, or its compiler")
      ->type_name("DIR");
}

void CommandLine::addReproCommand() {
  CLI::App &Command = add("repro",
                          "Write a reproducer, a lit test and a bug report for "
                          "a finding or a group",
                          "repro 7f3a91c2 -o bug --reduce", [this] {
                            return writeReproducer(UI, Id, Repro, Output);
                          });
  takeId(Command);
  Command.add_option("-o,--output", Output, "A new or empty folder")
      ->type_name("DIR")
      ->required();
  CLI::Option *Reduce = Command.add_flag("--reduce", Repro.Reduces,
                                         "Shrink the pipeline and the module");
  Command
      .add_option("--budget", Repro.BudgetSeconds,
                  "Time after which reduction stops and keeps its best result")
      ->type_name("SECONDS")
      ->check(positiveSeconds())
      ->capture_default_str()
      ->needs(Reduce);
  Command
      .add_option(
          "--tools", Repro.Tools,
          "The folder of that LLVM's opt, llc and other tools, or the compiler "
          "(default: as `passblame toolchains` says)")
      ->type_name("DIR");
  addList(Command, "--load-pass-plugin", Repro.Allowed.Plugins,
          "Your copy of a plugin that the finding needs")
      ->type_name("FILE")
      ->check(CLI::Validator(CLI::ExistingFile).description(""));
  addKeepOption(Command);
  addBaselineToolsOption(Command);
  addList(Command, "--llvm", Repro.Llvms,
          "The LLVMs to try the bug with for report.md, oldest first (default: "
          "all toolchains)")
      ->delimiter(',')
      ->type_name("NAME|DIR");
  Command.add_flag("--no-cache", Repro.NoCache,
                   "Make a new reproducer even if one is stored");
}

} // namespace passblame
