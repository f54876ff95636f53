// passblame regress

#include "client/base/Files.h"
#include "client/cli/CommandLine.h"
#include "client/inputs/CompilationDatabase.h"
#include "client/inputs/clang/Driver.h"
#include "client/render/Comparison.h"
#include "client/searches/bisect/UserTest.h"
#include "client/sweep/Plan.h"
#include "client/sweep/Shard.h"
#include "support/Sha256.h"
#include "support/process/Interruption.h"
#include "support/process/Machine.h"
#include "support/text/Excerpt.h"
#include "support/text/Phrases.h"
#include "support/text/Reasons.h"

#include <cmath>
#include <fmt/format.h>

namespace passblame {

using Words = std::vector<std::string>;
template <typename T> using Both = std::array<T, 2>;

/// A second command starts after a further "--". In `cargo rustc -- -Copt`, an
/// option follows that, and no program.
static std::vector<Words> splitCommands(const Words &Pasted) {
  for (auto Word = Pasted.begin(); Pasted.end() - Word > 1; ++Word)
    if (*Word == "--" && !Word[1].starts_with('-'))
      return {{Pasted.begin(), Word}, {Word + 1, Pasted.end()}};
  return {Pasted};
}

/// Returns the options of A and of B. What is named only once is for both.
static absl::StatusOr<Both<RequestOptions>>
splitOptions(const RequestOptions &Given) {
  std::vector<Words> Commands;
  if (Given.Command)
    Commands = splitCommands(*Given.Command);
  if (std::max({Given.Llvms.size(), Given.Pipelines.size(), Commands.size()}) !=
      2)
    return absl::InvalidArgumentError(
        "regress compares two compilations: give --llvm A,B, or -p twice, or "
        "two commands, each after --");
  Both<RequestOptions> Sides{Given, Given};
  for (size_t I : {0, 1}) {
    if (Given.Llvms.size() == 2)
      Sides[I].Llvms = {Given.Llvms[I]};
    if (Given.Pipelines.size() == 2)
      Sides[I].Pipelines = {Given.Pipelines[I]};
    if (Commands.size() == 2)
      Sides[I].Command = Commands[I];
  }
  return Sides;
}

static absl::StatusOr<InputContext>
makeContext(RequestOptions &Side, v1::Metric Metric, Connection &Service) {
  // With this option, clang keeps the place of each loop in the source.
  if (Metric == v1::METRIC_VECTORIZATION && Side.Command &&
      mayBeClang(*Side.Command) && !std::ranges::count(*Side.Command, "--"))
    Side.Command->emplace_back("-Rpass=loop-vectorize");
  ASSIGN_OR_RETURN(InputContext Context, Side.makeContext(Service));
  Context.ComparesReplay = false;
  Context.UsesOwnClang = true;
  // The test gets what the command would write, even if that is assembly.
  Context.Template.set_keep_output(Metric == v1::METRIC_TEST);
  return Context;
}

/// Compares B with A, and returns the job that has the stored report.
static absl::StatusOr<v1::Job> compareDrafts(const Both<const Draft *> &Sides,
                                             const InputContext &Context,
                                             const RegressTask &Task) {
  v1::Request Template = Context.Template;
  Template.clear_keep_output();
  Uploader Files(Context.Service);
  ASSIGN_OR_RETURN(v1::Request A, Files.prepare(*Sides[0], Template));
  ASSIGN_OR_RETURN(v1::Request B, Files.prepare(*Sides[1], Template));
  ASSIGN_OR_RETURN(v1::RecordRequest Found,
                   regress(Context.Service, A, B, Task));
  *Found.mutable_labels() = Context.Labels;
  return Context.Service.record(Found);
}

static absl::Status checkPaired(const Both<std::vector<Draft>> &Sides) {
  if (Sides[0].size() != Sides[1].size())
    return absl::InvalidArgumentError("A and B compile different numbers of "
                                      "modules, so they cannot be paired");
  return absl::OkStatus();
}

static Exit regressOne(Console &UI, Both<RequestOptions> Sides,
                       const RegressTask &Task, Connection &Service) {
  Both<std::vector<Draft>> All;
  std::optional<InputContext> Context;
  for (size_t I : {0, 1}) {
    ASSIGN_OR_RETURN(InputContext Next,
                     makeContext(Sides[I], Task.Metric, Service));
    ASSIGN_OR_RETURN(All[I], Sides[I].readInput(Context.emplace(Next)));
  }
  RETURN_IF_ERROR(checkPaired(All));
  std::vector<v1::Report> Results;
  for (size_t I = 0; I < All[0].size(); ++I) {
    ASSIGN_OR_RETURN(v1::Job Stored,
                     compareDrafts({&All[0][I], &All[1][I]}, *Context, Task));
    UI.rememberForRepro(Stored.request());
    Results.push_back(Stored.report());
  }
  return UI.printResult(
      Results.size() > 1 ? mergeReports(Results, All[0][0].Request.has_place())
                         : Results[0]);
}

/// A fault of one input is an entry, and does not end the sweep.
static absl::StatusOr<Draft> entryFor(const absl::StatusOr<v1::Job> &Compared,
                                      const std::string &Path,
                                      const std::string &Command) {
  if (Compared.ok())
    return Draft{.CommandLine = Command, .JobId = Compared->id()};
  const absl::Status &Failure = Compared.status();
  v1::Reason Why;
  if (auto Given = Failure.GetPayload(ReasonKey))
    std::ignore = Why.ParseFromString(std::string(*Given));
  // Without what is particular to the input, equal reasons are counted
  // together.
  std::string Summary =
      Why.code() ? summarize(Why, Path) : firstLine(withoutPath(Failure));
  if (hasNothingToCheck(Why))
    return Draft::unchecked(v1::VERDICT_SKIPPED, Summary, Command);
  if (absl::IsFailedPrecondition(Failure) || absl::IsResourceExhausted(Failure))
    return Draft::unchecked(v1::VERDICT_INVALID_INPUT, Summary, Command);
  if (absl::IsUnknown(Failure))
    return Draft::unchecked(v1::VERDICT_INCONCLUSIVE, Summary, Command);
  return Failure;
}

static Drafts regressInput(const UserInput &In,
                           const std::vector<InputContext> &Sides,
                           const RegressTask &Task) {
  Both<std::vector<Draft>> All;
  for (size_t I : {0, 1}) {
    ASSIGN_OR_RETURN(All[I], kindOf(In, Sides[I]).Read(In, Sides[I]));
  }
  RETURN_IF_ERROR(checkPaired(All));
  std::vector<Draft> Entries;
  for (size_t I = 0; I < All[0].size(); ++I) {
    const Draft &A = All[0][I], &B = All[1][I];
    if (A.Verdict || B.Verdict) {
      Entries.push_back(A.Verdict ? A : B);
      continue;
    }
    std::string Command =
        commandLine(B.complete(Sides[1].Template), /*WithInput=*/false);
    ASSIGN_OR_RETURN(
        Entries.emplace_back(),
        entryFor(compareDrafts({&A, &B}, Sides[1], Task), B.Module, Command));
  }
  return Entries;
}

static absl::StatusOr<std::vector<InputContext>>
makeSweepContexts(Both<RequestOptions> &Sides, v1::Metric Metric,
                  Connection &Service) {
  std::vector<InputContext> Contexts;
  for (RequestOptions &Side : Sides) {
    ASSIGN_OR_RETURN(InputContext Next, makeContext(Side, Metric, Service));
    RETURN_IF_ERROR(setSweepRules(Contexts.emplace_back(Next), Side,
                                  /*AreLitTests=*/false));
  }
  return Contexts;
}

Exit CommandLine::regressCorpus(Both<RequestOptions> Sides,
                                Connection &Service) {
  for (const RequestOptions &Side : Sides)
    RETURN_IF_ERROR(checkSweepOptions(Side, /*AreLitTests=*/false));
  ASSIGN_OR_RETURN(v1::SweepQuery Query, Gate.makeQuery());
  if (!Gate.Baseline.empty() && Gate.Baseline != Sweep.Name)
    RETURN_IF_ERROR(resolveBaseline(Service, Query));

  absl::StatusOr<std::vector<InputContext>> Contexts =
      makeSweepContexts(Sides, Regress.Metric, Service);
  if (!Contexts.ok())
    return storeFalseStart(Service, Contexts.status());
  v1::Request Shared = sharedRequest(Contexts->back());
  *Shared.mutable_baseline()->mutable_request() =
      sharedRequest(Contexts->front());
  UI.rememberForRepro(Shared);
  Sweep.Corpus.Paths = Request.Files;
  absl::StatusOr<std::vector<CorpusInput>> Inputs =
      findInputs(Sweep.Corpus, allowsCompilationDatabase(Contexts->back()));
  if (!Inputs.ok())
    return storeFalseStart(Service, Inputs.status());

  v1::SweepStart Start = makeStart(Sweep.Name, Query);
  v1::Sweep &Planned = *Start.mutable_sweep();
  Planned.set_shard_count(1);
  // Each plan takes in the one before it.
  Planned.set_plan(Sha256()
                       .add(fmt::format("{} {} {} {} {}", spell(Regress.Metric),
                                        Regress.MinGrowth.value_or(-1),
                                        Regress.MinPercent.value_or(-1),
                                        Regress.Top, Regress.Test))
                       .hex());
  for (const InputContext &Each : *Contexts)
    setPlan(Planned, *Inputs, Each);

  InputContext Comparing = Contexts->back();
  Comparing.Corpus->Read = [&](const UserInput &In) {
    return regressInput(In, *Contexts, Regress);
  };
  catchInterruptions();
  // The user's test may be a benchmark, which needs the machine to itself.
  unsigned Jobs = Regress.Metric == v1::METRIC_TEST ? 1 : cores();
  absl::StatusOr<std::string> SweepId =
      runShard(Start, *Inputs, Comparing, UI.Where.Jobs ? UI.Where.Jobs : Jobs);
  if (wasInterrupted())
    return ExitInterrupted;
  ASSIGN_OR_RETURN(*Query.mutable_sweep(), SweepId);
  ASSIGN_OR_RETURN(v1::SweepReport Report, Service.getSweep(Query));
  return printSweep(Report);
}

static bool isCorpus(const RequestOptions &Request) {
  const Words &Paths = Request.Files;
  if (Paths.empty() || !Request.Lto.empty())
    return false;
  std::error_code Ignored;
  return Paths.size() > 1 || Request.Command ||
         std::filesystem::is_directory(Paths[0], Ignored) || isList(Paths[0]) ||
         Paths[0].ends_with(".json");
}

Exit CommandLine::regress() {
  if (!Regress.Test.empty()) {
    Regress.Metric = v1::METRIC_TEST;
    RETURN_IF_ERROR(checkTakesFile(Regress.Test));
  }
  for (const std::optional<double> &Threshold :
       {Regress.MinGrowth, Regress.MinPercent}) {
    if (Threshold && (!std::isfinite(*Threshold) || *Threshold < 0))
      return absl::InvalidArgumentError(
          "a threshold has to be a number, 0 or more");
    if (Threshold && Regress.Metric != v1::METRIC_SIZE &&
        Regress.Metric != v1::METRIC_COMPILE_TIME)
      return absl::InvalidArgumentError(
          "only the size and the compile time have thresholds");
  }
  ASSIGN_OR_RETURN(Both<RequestOptions> Sides, splitOptions(Request));
  bool HasGate = !(Sweep.Name + Gate.Baseline + Gate.Known).empty();
  if (HasGate && (Request.Files.empty() || !Request.Lto.empty()))
    return absl::InvalidArgumentError(
        "--name, --baseline and --known are for a corpus of modules, or a "
        "compilation database");
  ASSIGN_OR_RETURN(Connection * Service, UI.connect(IfNoDatabase::Create));
  if (HasGate || isCorpus(Request))
    return regressCorpus(Sides, *Service);
  return regressOne(UI, Sides, Regress, *Service);
}

void CommandLine::addRegressCommand() {
  CLI::App &Command = add(
      "regress",
      "Name the pass at which one LLVM or pipeline gets worse than another",
      "regress --llvm 19,22 -- clang -O2 -c foo.c\n"
      "  passblame regress in.ll -p 'default<O2>' -p 'default<O3>'\n"
      "  passblame regress --llvm 19,22 corpus --codegen --name size "
      "--baseline size",
      [this] { return regress(); }, Formats::All);
  addInputOptions(Command);
  Command.remove_option(Command.get_option("--passes"));
  addList(
      Command, "-p,--passes", Request.Pipelines,
      "The optimiser's pipeline; twice for A's and B's (default: default<O2>)")
      ->type_name("PIPELINE");
  Command.get_option("FILE")->description(
      "An input as for check, or a corpus as for sweep. Two commands may "
      "follow, each after --");
  Command.get_option("--llvm")->description(
      "The two LLVMs to compare: the baseline A, and B");
  CLI::Option *Metric =
      Command
          .add_option_function<std::string>(
              "--metric",
              [this](const std::string &Name) {
                Regress.Metric = named<v1::Metric>(Name);
              },
              "What to compare (default: size)")
          ->check(CLI::IsMember({"size", "vectorization", "compile-time"}));
  Command
      .add_option("--test", Regress.Test,
                  "Your own test: a shell command, with {} for the output, "
                  "that exits with 0 if the output is good")
      ->type_name("COMMAND")
      ->check(notEmpty())
      ->excludes(Metric);
  Command
      .add_option("--min-growth", Regress.MinGrowth,
                  "Ignore growth below this (default: 24 bytes, 6 instructions "
                  "or 0.05 seconds)")
      ->type_name("N");
  Command
      .add_option("--min-percent", Regress.MinPercent,
                  "Ignore growth below this percentage (default: 5 for the "
                  "size, and 60 for the time)")
      ->type_name("N");
  Command
      .add_option("--top", Regress.Top,
                  "Search at most this many functions of a module")
      ->type_name("N")
      ->capture_default_str()
      ->check(CLI::Range(1, 100).description(""));
  addLimitOptions(Command);
  addLabelOption(Command);
  addCorpusOptions(Command);
  addNameAndJobsOptions(Command);
  addGateOptions(Command);
}

} // namespace passblame
