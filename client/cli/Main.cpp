// Parses the command line, and declares the options that all commands share.

#include "client/base/Files.h"
#include "client/cli/CommandLine.h"
#include "server/Manuals.h"
#include "server/OptionValues.h"
#include "server/Server.h"
#include "support/process/Interruption.h"
#include "support/text/Dates.h"

namespace passblame {

CommandLine::CommandLine() {
  App.set_version_flag("--version",
                       [] { return describeVersion("passblame"); });
  App.require_subcommand(0, 1);
  App.footer(
      "Exit status: 0 clean, 1 finding, 2 wrong usage, 125 invalid input or "
      "inconclusive.\n\nExample:\n  passblame check -- opt -O2 in.ll");
  addGenerateOption(App);
  keepFootersAsTheyAre(App);
  addCommonOptions(App, Formats::Plain);
  addCheckCommands();
  addJudgeCommand();
  addRegressCommand();
  addReproCommand();
  addSweepCommand();
  addBuildCommands();
  addStoredSweepCommands();
  addLookupCommands();
  addUpkeepCommands();
}

ExitCode CommandLine::run(std::vector<std::string> Words) {
  if (auto Dashes = std::ranges::find(Words, "--"); Dashes != Words.end()) {
    Request.Command.emplace(Dashes + 1, Words.end());
    Words.erase(Dashes, Words.end());
  }
  try {
    checkOptionValues(App, Words);
    std::ranges::reverse(Words);
    App.parse(Words);
  } catch (const CLI::Success &Asked) {
    App.exit(Asked);
    return ExitClean;
  } catch (const CLI::ParseError &Wrong) {
    return UI.fail(
        absl::InvalidArgumentError(std::string(Wrong.what()) + "; see --help"));
  }
  if (!Action) {
    std::cerr << App.help();
    return ExitUsage;
  }
  Exit Result = Action();
  return UI.finish(Result.ok() ? *Result : UI.fail(Result.status()));
}

void CommandLine::addCommonOptions(CLI::App &Command, Formats Kinds) {
  constexpr const char *Group = "The service";
  ServiceLocation &Where = UI.Where;
  for (auto [Name, Value, Type, Help] :
       {std::tuple{"--server", &Where.Server, "ADDRESS",
                   "Use passblamed at HOST:PORT, grpcs://HOST:PORT or "
                   "unix:PATH (default: $PASSBLAME_SERVER)"},
        {"--db", &Where.Database, "FILE",
         "Use no daemon, and this database (default: under $XDG_DATA_HOME)"},
        {"--token-file", &Where.TokenFile, "FILE",
         "A file with your token (default: the token in $PASSBLAME_TOKEN)"},
        {"--ca-cert", &Where.CaFile, "FILE",
         "Use TLS, and trust this certificate authority (for grpcs://, "
         "default: $PASSBLAME_CA_CERT)"}})
    Command.add_option(Name, *Value, Help)->type_name(Type)->group(Group);
  Command.get_option("--db")->check(notEmpty());
  // If --token were unknown, the error would print it along with the secret.
  Command
      .add_option_function<std::string>(
          "--token",
          [](const std::string &) {
            throw CLI::ValidationError("--token",
                                       "others can read a command line, so use "
                                       "--token-file or $PASSBLAME_TOKEN");
          })
      ->group("");
  Command
      .add_option("--retry", Where.RetrySeconds,
                  "How long to retry if the daemon is unreachable or busy")
      ->type_name("SECONDS")
      ->capture_default_str()
      ->group(Group);
  for (auto [Name, Value, Help] :
       {std::tuple{"--insecure", &Where.IsInsecure,
                   "Send the token to another machine without TLS"},
        {"--no-sandbox", &Where.NoSandbox,
         "Run LLVM on this machine without the sandbox"}})
    Command.add_flag(Name, *Value, Help)->group(Group);
  std::vector<std::string> Names{"text", "json"};
  if (Kinds == Formats::All)
    Names.insert(Names.end(), {"junit", "sarif", "markdown", "html"});
  Command.add_option("--format", UI.Format, "The output format")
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

void CommandLine::takeId(CLI::App &Command, const char *Name) {
  Command.add_option(Name, Id, "An ID, or any unique prefix of it")
      ->required()
      ->transform(escapeIfBinary);
}

google::protobuf::Timestamp CommandLine::parseDate(const char *Option,
                                                   const std::string &Text,
                                                   bool IsEnd) {
  absl::StatusOr<google::protobuf::Timestamp> Time = readDate(Text, IsEnd);
  if (!Time.ok())
    throw CLI::ValidationError(Option, std::string(Time.status().message()));
  return *Time;
}

} // namespace passblame

int main(int Count, char **Arguments) try {
  passblame::handleInterruptions();
  return passblame::CommandLine().run({Arguments + 1, Arguments + Count});
} catch (const std::exception &Failure) {
  std::fprintf(stderr, "error: %s\n",
               passblame::escapeControls(Failure.what()).c_str());
  return passblame::ExitNoJudgement;
}
