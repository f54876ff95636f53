// The command line. Each file of this folder declares some of its commands.

#ifndef PASSBLAME_CLIENT_CLI_COMMANDLINE_H
#define PASSBLAME_CLIENT_CLI_COMMANDLINE_H

#include "client/Commands.h"
#include "support/text/EnumNames.h"

#include <CLI/CLI.hpp>

namespace passblame {

class CommandLine {
public:
  CommandLine();
  ExitCode run(std::vector<std::string> Words);

private:
  /// Whether a command can also write the formats of CI servers.
  enum class Formats { Plain, All };

  static constexpr const char *SweepHelp =
      "An ID, a name for its latest sweep, or NAME~N for the Nth before that";

  void addRequestCommands();
  void addReproCommand();
  void addSweepCommands();
  void addLookupCommands();
  void addUpkeepCommands();

  CLI::App &add(const char *Name, const char *Purpose, const char *Example,
                const std::function<Exit()> &Run,
                Formats Kinds = Formats::Plain);
  void addCommonOptions(CLI::App &Command, Formats Kinds);
  void addInputOptions(CLI::App &Command);
  void addToolOptions(CLI::App &Command);
  void addCheckOptions(CLI::App &Command);
  void addLimitOptions(CLI::App &Command);
  void addLabelOption(CLI::App &Command, const char *Help);
  void addGateOptions(CLI::App &Command, bool HasBaseline = true);
  void addFilterOptions(CLI::App &Command);
  void addPageOptions(CLI::App &Command);
  void takeId(CLI::App &Command, const char *Name = "ID");

  /// A day stands for its end if \p IsEnd. Throws for \p Option.
  static google::protobuf::Timestamp
  parseDate(const char *Option, const std::string &Text, bool IsEnd);

  /// One word for each use of the option, so that it cannot swallow the file.
  static CLI::Option *addList(CLI::App &Command, const char *Name,
                              std::vector<std::string> &List,
                              const char *Help) {
    return Command.add_option(Name, List, Help)->allow_extra_args(false);
  }

  /// An unset shell variable must not pass for no option.
  static CLI::Validator notEmpty();

  template <typename Enum> static CLI::Validator oneOf() {
    std::vector<std::string> Names;
    for (const auto &[Name, Value] : spellings<Enum>())
      Names.push_back(Name);
    return CLI::IsMember(Names);
  }

  CLI::App App{"Names the LLVM pass that did it.", "passblame"};
  std::function<Exit()> Action;
  Console User;
  SweepOptions Sweep;
  RequestOptions &Request = Sweep.Request;
  CheckOptions Manner;
  ReproOptions Repro;
  std::string Test, Id, Url, Path, Http = "127.0.0.1:50152";
  std::vector<std::string> Databases;
  v1::ListFindingsRequest Listing;
  v1::Retention Policy;
};

} // namespace passblame

#endif
