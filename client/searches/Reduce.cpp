#include "client/searches/Reduce.h"

#include "client/base/Files.h"
#include "client/searches/repro/Narrow.h"
#include "client/searches/repro/PassList.h"
#include "support/Sha256.h"
#include "support/process/OwnFolder.h"
#include "support/process/Socket.h"

#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <poll.h>

namespace passblame {

using Clock = std::chrono::steady_clock;

namespace {

/// Shrinks a case for as long as a worker finds the same failure in it. It
/// stops early, with the best case so far, at its deadline or when interrupted.
class Reducer {
public:
  Reducer(CaseRunner &Runner, ReproCase Start, double BudgetSeconds)
      : Best(std::move(Start)), Runner(Runner),
        Deadline(Clock::now() + std::chrono::duration<double>(BudgetSeconds)) {}

  /// Drops passes until no single one can be dropped.
  absl::Status reducePipeline();
  /// Runs the first llvm-reduce that can read the module.
  absl::Status reduceModule();

  ReproCase Best;
  /// The finding as it occurs in the best case, once a candidate has shown it.
  std::optional<v1::Finding> Found;
  /// Why the reduction stopped early, if it did.
  std::string CutShort;

private:
  bool shouldStop();
  /// Makes \p Candidate the best case if it still shows the finding.
  absl::StatusOr<bool> accept(const ReproCase &Candidate);
  absl::Status answerTest(const Socket &Helper);
  absl::Status reduceWith(const std::string &Program);

  CaseRunner &Runner;
  /// An llvm-reduce has proposed a candidate that fails.
  bool HasReadModule = false;
  std::chrono::time_point<Clock, std::chrono::duration<double>> Deadline;
  /// llvm-reduce proposes many candidates more than once. The key is a hash.
  std::map<std::string, std::optional<v1::Finding>> Verdicts;
};

} // namespace

bool Reducer::shouldStop() {
  if (wasInterrupted())
    CutShort = "it was interrupted";
  else if (Clock::now() > Deadline)
    CutShort = "it ran out of time; raise --budget";
  return !CutShort.empty();
}

absl::StatusOr<bool> Reducer::accept(const ReproCase &Candidate) {
  // llvm-reduce names each candidate in its first line.
  std::string_view Content = Candidate.Input;
  if (Content.starts_with("; ModuleID"))
    Content.remove_prefix(std::min(Content.find('\n'), Content.size()));
  auto [Known, IsNew] = Verdicts.try_emplace(
      Sha256().add(Candidate.Spec.pipeline()).add(Content).hex());
  if (IsNew) {
    ASSIGN_OR_RETURN(Known->second, Runner.findWithWorker(Candidate));
  }
  if (Known->second) {
    Best = Candidate;
    Found = Known->second;
  }
  Runner.Progress.show(
      fmt::format("reducing: {} left after {}",
                  count(std::ranges::count(Best.Input, '\n'), "line", "lines"),
                  count(Verdicts.size(), "test", "tests")));
  return Known->second.has_value();
}

absl::Status Reducer::reducePipeline() {
  if (Best.Spec.pipeline().empty() ||
      Best.Spec.form() == v1::Reproducer::FORM_ALONE)
    return absl::OkStatus();
  ASSIGN_OR_RETURN(v1::Report Listed, Runner.listPasses(Best));
  std::vector<NestedPass> Kept = nestedPasses(Listed);
  auto Try = [&](std::vector<NestedPass> Fewer) -> absl::StatusOr<bool> {
    ReproCase Candidate = Best;
    Candidate.Spec.set_pipeline(pipelineOf(Fewer));
    if (Fewer.size() == 1)
      Candidate.Spec.set_form(v1::Reproducer::FORM_ALONE);
    ASSIGN_OR_RETURN(bool StillFails, accept(Candidate));
    if (StillFails)
      Kept = std::move(Fewer);
    return StillFails;
  };

  // Drop ever shorter runs of passes, and then single ones until none can go.
  for (size_t Run = Kept.size() / 2; Run > 0 && !shouldStop();) {
    size_t Before = Kept.size();
    for (size_t End = Before; End > 0 && Kept.size() > 1 && !shouldStop();) {
      size_t Begin = End - std::min(Run, End);
      std::vector<NestedPass> Fewer = Kept;
      Fewer.erase(Fewer.begin() + static_cast<ptrdiff_t>(Begin),
                  Fewer.begin() + static_cast<ptrdiff_t>(End));
      if (!Fewer.empty())
        RETURN_IF_ERROR(Try(std::move(Fewer)).status());
      End = Begin;
    }
    if (Run == 1)
      RETURN_IF_ERROR(Try(withMinimalAdaptors(Kept)).status());
    if (Run > 1 || Kept.size() == Before)
      Run /= 2;
  }
  return absl::OkStatus();
}

std::filesystem::path reduceTestProgram() {
  return ownFolder() / "passblame-reduce-test";
}

/// passblame-reduce-test sends a candidate, and is told whether it still fails.
absl::Status Reducer::answerTest(const Socket &Helper) {
  std::string Content;
  // If the helper is gone, so is llvm-reduce, whose status says why.
  if (!Helper.receiveFrame(Content))
    return absl::OkStatus();
  ReproCase Candidate{Best.Spec};
  Candidate.setInput(std::move(Content), Best.isMachineIR());
  ASSIGN_OR_RETURN(bool StillFails, accept(Candidate));
  HasReadModule |= StillFails;
  Helper.sendBytes(StillFails ? "y" : "n");
  return absl::OkStatus();
}

absl::Status Reducer::reduceModule() {
  if (Runner.Context.Reducers.empty())
    CutShort = "there is no llvm-reduce beside the compiler, or on PATH";
  for (const std::string &Program : Runner.Context.Reducers) {
    CutShort.clear();
    if (shouldStop())
      break;
    RETURN_IF_ERROR(reduceWith(Program));
    if (HasReadModule)
      break;
  }
  return absl::OkStatus();
}

absl::Status Reducer::reduceWith(const std::string &Program) {
  Scratch In;
  RETURN_IF_ERROR(writeContent(In.path() / Best.inputName(), Best.Input));
  std::string Option;
  if (Best.isMachineIR())
    Option = shellQuote("-mtriple=" + Runner.Context.Report.target());
  // This step of llvm-reduce runs optimiser passes, which may crash too.
  else if (!Runner.Context.Finding.stack().empty() &&
           Runner.pipeThrough(shellQuote(Program) +
                                  " --print-delta-passes | grep -w ir-passes",
                              Best))
    Option = "--skip-delta-passes=ir-passes";
  auto [Helper, HelpersEnd] = Socket::pair();
  Helper.setTimeout(10);
  Process Running = Runner.start(
      fmt::format("exec {} --test {} {} {} -o reduced", shellQuote(Program),
                  shellQuote(reduceTestProgram()), Option, Best.inputName()),
      In, HelpersEnd.fd());

  // llvm-reduce tests one candidate at a time, and keeps each that still fails.
  // So the last of those is its best result, however llvm-reduce ends.
  std::optional<int> Status;
  while (!shouldStop() && !(Status = Running.status(0))) {
    pollfd Source = {Helper.fd(), POLLIN, 0};
    if (poll(&Source, 1, 20) > 0)
      RETURN_IF_ERROR(answerTest(Helper));
  }
  if (!HasReadModule && CutShort.empty())
    CutShort = "llvm-reduce could not start on it: " + Running.log();
  else if (Status.value_or(0) != 0)
    CutShort =
        fmt::format("llvm-reduce itself failed, with status {}", *Status);
  return absl::OkStatus();
}

/// Use-list orders are noise to a reader, and few bugs need them.
static ReproCase withoutNoise(const ReproCase &Found) {
  if (Found.extension() != ".ll")
    return Found;
  ReproCase Shorter{Found.Spec};
  for (absl::string_view Line : absl::StrSplit(Found.Input, '\n')) {
    bool IsNoise = absl::StrContains(Line, "uselistorder") ||
                   absl::StartsWith(Line, "; ModuleID");
    bool IsSecondBlank = Line.empty() && Shorter.Input.ends_with("\n\n");
    if (!IsNoise && !IsSecondBlank)
      Shorter.Input += std::string(Line) + "\n";
  }
  return Shorter;
}

static void noteIfCutShort(const Reducer &Search, v1::ReproSummary &Summary) {
  if (!Search.CutShort.empty())
    Summary.add_notes(escapeIfBinary("the reduction is incomplete, because " +
                                     Search.CutShort));
}

absl::StatusOr<std::optional<Reduced>> reduceModule(CaseRunner &Runner,
                                                    const ReproCase &Whole,
                                                    double BudgetSeconds,
                                                    v1::ReproSummary &Summary) {
  Reducer Search(Runner, Whole, BudgetSeconds);
  catchInterruptions();
  RETURN_IF_ERROR(Search.reduceModule());
  noteIfCutShort(Search, Summary);
  if (!Search.Found)
    return std::nullopt;
  Search.Best.Spec.set_reduced(Search.CutShort.empty());
  ReproCase Shorter = withoutNoise(Search.Best);
  ASSIGN_OR_RETURN(std::optional<v1::Finding> Again,
                   Runner.findWithWorker(Shorter));
  return Again ? Reduced{Shorter, *Again} : Reduced{Search.Best, *Search.Found};
}

absl::StatusOr<ReproCase> reduce(CaseRunner &Runner, const ReproCase &Whole,
                                 const ReproCase &Isolated,
                                 double BudgetSeconds,
                                 v1::ReproSummary &Summary) {
  // IR reduces far better than machine IR, and a variance in llc is decided by
  // the final output. So for llc, the passes are cut once the module is small.
  Reducer Search(Runner, Runner.Context.isInOpt() ? Isolated : Whole,
                 BudgetSeconds);
  catchInterruptions();
  RETURN_IF_ERROR(Search.reducePipeline());
  RETURN_IF_ERROR(Search.reduceModule());
  RETURN_IF_ERROR(Search.reducePipeline());
  noteIfCutShort(Search, Summary);
  if (!Search.Found)
    return Isolated;

  ASSIGN_OR_RETURN(std::optional<ReproCase> Found,
                   narrow(Runner, Search.Best, *Search.Found));
  if (!Found) {
    Summary.add_notes("the reduced case does not reproduce with the stock "
                      "tools, so the reproducer is not reduced");
    return Isolated;
  }
  Found->Spec.set_reduced(Search.CutShort.empty());
  ReproCase Shorter = withoutNoise(*Found);
  return Shorter.Input == Found->Input || Runner.stockToolsShow(Shorter)
             ? Shorter
             : *Found;
}

} // namespace passblame
