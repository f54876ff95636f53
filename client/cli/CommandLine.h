// The command line. Each *Command*.cpp in this folder declares some commands
// with their options, and has the functions that run them.

#ifndef PASSBLAME_CLIENT_CLI_COMMANDLINE_H
#define PASSBLAME_CLIENT_CLI_COMMANDLINE_H

#include "client/cli/Console.h"
#include "client/cli/RequestOptions.h"
#include "client/launch/Journal.h"
#include "client/searches/Regress.h"
#include "client/searches/Reproduce.h"
#include "client/sweep/Corpus.h"
#include "client/sweep/Slurm.h"
#include "support/text/EnumNames.h"

#include <CLI/CLI.hpp>

namespace passblame {

/// Says which findings of a sweep fail the build.
struct GateOptions {
  std::string Baseline;
  /// A file of group IDs.
  std::string Known;
  bool AcceptsUnchecked = false;

  /// Returns the query for this gate, without a sweep.
  absl::StatusOr<v1::SweepQuery> makeQuery() const;
};

struct SweepOptions {
  CorpusSelection Corpus;
  bool AreLitTests = false;
  std::string Name;
  /// Whether --shard is given.
  bool IsShard = false;
  unsigned Shard = 0, ShardCount = 1;
  /// Zero for a sweep that does not run on Slurm.
  unsigned SlurmShards = 0;
  SlurmArray Slurm;
};

/// For the ID of a group, returns the group's smallest example.
absl::StatusOr<v1::Sighting> lookUpFinding(Connection &Service,
                                           const std::string &Id);

/// Finds the mistakes that are in a sweep's command line itself, whatever is
/// installed or on disk.
absl::Status checkSweepOptions(const RequestOptions &Request, bool AreLitTests);

/// Makes \p Context that of a sweep, with the command that follows its paths.
absl::Status setSweepRules(InputContext &Context, const RequestOptions &Request,
                           bool AreLitTests);

class CommandLine {
public:
  CommandLine();
  ExitCode run(std::vector<std::string> Words);

private:
  /// Whether a command can also write the formats of CI servers.
  enum class Formats { Plain, All };

  static constexpr const char *SweepHelp =
      "A sweep's ID, NAME for the latest sweep of that name, or NAME~N for the "
      "Nth before it";

  void addCheckCommands();
  void addJudgeCommand();
  void addRegressCommand();
  void addReproCommand();
  void addSweepCommand();
  void addBuildCommands();
  void addStoredSweepCommands();
  void addLookupCommands();
  void addUpkeepCommands();

  Exit check();
  /// Returns a report for each LLVM, on the input that the user has named.
  absl::StatusOr<std::vector<v1::Report>> checkNamedInput();
  Exit checkSameAs();
  absl::StatusOr<std::vector<v1::Report>> rerunStored(const v1::Sighting &Seen);
  Exit regress();
  Exit regressCorpus(std::array<RequestOptions, 2> Sides, Connection &Service);
  Exit sweep();
  Exit build();
  /// Stores the steps of \p Notes as the sweep \p Name, and returns its ID.
  absl::StatusOr<std::string> storeBuild(const Journal &Notes,
                                         const std::string &Name,
                                         v1::SweepQuery &Query);
  /// Stores what passblame-launch has noted under the name that \p Query asks
  /// for.
  absl::Status storeWaitingSteps(v1::SweepQuery &Query);
  /// Fails if the baseline is misspelt. It also resolves NAME~N, whose meaning
  /// a new sweep is about to change.
  static absl::Status resolveBaseline(Connection &Service,
                                      v1::SweepQuery &Query);
  /// Finds a misspelt baseline before a long build, which a daemon that is away
  /// must not hold up.
  absl::Status checkBaseline(v1::SweepQuery Query) const;
  /// What the options say about a new sweep called \p Name.
  v1::SweepStart makeStart(const std::string &Name,
                           const v1::SweepQuery &Query) const;
  /// Stores a named sweep whose corpus, LLVM or plugin is missing, so that the
  /// previous one does not look like the latest result. A shard is not stored,
  /// because the other shards may run. Returns \p Failure.
  absl::Status storeFalseStart(Connection &Service,
                               const absl::Status &Failure) const;
  /// Prints \p Report with the results of its sweep.
  Exit printSweep(v1::SweepReport Report);
  Exit reportSweep();
  Exit importSweeps();

  CLI::App &add(const char *Name, const char *Purpose, const char *Example,
                const std::function<Exit()> &Run,
                Formats Kinds = Formats::Plain);
  void addCommonOptions(CLI::App &Command, Formats Kinds);
  void addInputOptions(CLI::App &Command);
  void addToolOptions(CLI::App &Command);
  void addCheckOptions(CLI::App &Command);
  void addSameAsOptions(CLI::App &Check);
  CLI::Option *addKeepOption(CLI::App &Command);
  CLI::Option *addBaselineToolsOption(CLI::App &Command);
  void addCorpusOptions(CLI::App &Command);
  void addLimitOptions(CLI::App &Command);
  void
  addLabelOption(CLI::App &Command,
                 const char *Help =
                     "A label for filtering results later, as in commit=5be2");
  void addNameAndJobsOptions(CLI::App &Command);
  void addGateOptions(CLI::App &Command, bool HasBaseline = true);
  void addFilterOptions(CLI::App &Command);
  void addPageOptions(CLI::App &Command);
  void takeId(CLI::App &Command, const char *Name = "ID");

  /// With \p IsEnd, a day stands for its end. Throws an error about \p Option.
  static google::protobuf::Timestamp
  parseDate(const char *Option, const std::string &Text, bool IsEnd);

  /// Each use of the option takes one word, so that it cannot swallow the file.
  static CLI::Option *addList(CLI::App &Command, const char *Name,
                              std::vector<std::string> &List,
                              const char *Help) {
    return Command.add_option(Name, List, Help)->allow_extra_args(false);
  }

  /// An unset shell variable must not pass for no option.
  static CLI::Validator notEmpty();
  static CLI::Validator positiveSeconds();

  template <typename Enum> static CLI::Validator oneOf() {
    std::vector<std::string> Names;
    for (const auto &[Name, Value] : spellings<Enum>())
      Names.push_back(Name);
    return CLI::IsMember(Names);
  }

  CLI::App App{"Names the LLVM pass that broke something.", "passblame"};
  std::function<Exit()> Action;
  Console UI;
  RequestOptions Request;
  SweepOptions Sweep;
  GateOptions Gate;
  ReproTask Repro;
  RegressTask Regress;
  bool NoWait = false, UsesReproducer = false;
  std::string Output, Test, BuildLine, Id, Url, Http = "127.0.0.1:50152";
  std::vector<std::string> Databases;
  v1::ListFindingsRequest Listing;
  v1::Retention Policy;
};

} // namespace passblame

#endif
