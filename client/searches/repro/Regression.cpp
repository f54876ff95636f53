#include "client/searches/repro/Regression.h"

#include "client/searches/Reduce.h"
#include "client/searches/Regress.h"
#include "client/searches/repro/StoredCase.h"
#include "client/searches/repro/Tools.h"
#include "support/repro/BugReport.h"
#include "support/repro/RegressionScript.h"
#include "support/text/Phrases.h"
#include "support/text/Reasons.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace passblame {

absl::StatusOr<StoredComparison>
StoredComparison::open(Connection &Service, const v1::Sighting &Seen,
                       const ReproTask &Task, bool NeedsB) {
  StoredComparison Both{sideOf(Seen, /*IsA=*/true, Task.Allowed),
                        sideOf(Seen, /*IsA=*/false, Task.Allowed),
                        Seen.finding()};
  if (!Both.A.hasModule() || !Both.B.hasModule())
    return absl::InvalidArgumentError(
        "its compiler takes no module, so the two commands that were compared "
        "are its reproducer");
  RETURN_IF_ERROR(checkConsent(Both.A));
  RETURN_IF_ERROR(checkConsent(Both.B));
  ReproTask ForA = Task;
  bool SharesLlvm = Both.A.request().llvm() == Both.B.request().llvm();
  if (!SharesLlvm || !Task.BaselineTools.empty())
    ForA.Tools = Task.BaselineTools;
  if (NeedsB || isOwnCompiler(Both.A.request().llvm()))
    RETURN_IF_ERROR(findTools(Both.A, ForA, Service, "--baseline-tools"));
  if (NeedsB)
    RETURN_IF_ERROR(findTools(Both.B, Task, Service));
  return Both;
}

absl::StatusOr<v1::Report>
StoredComparison::search(Connection &Service, const std::string &Module) const {
  const v1::Baseline &Baseline = B.request().baseline();
  RegressTask Task{.Metric = Baseline.metric(),
                   .MinGrowth = Baseline.min_growth(),
                   .MinPercent = Baseline.min_percent(),
                   .Function = Finding.function(),
                   .ClampsLimits = true};
  auto OnModule = [](const ReproContext &Side) {
    v1::Request Request = readingText(Side.request());
    Request.clear_baseline();
    Request.mutable_module()->clear_sha256();
    return Request;
  };
  absl::StatusOr<v1::RecordRequest> Found =
      regress(Service, OnModule(A), OnModule(B), Task, &Module);
  if (Found.ok())
    return Found->report();
  if (absl::IsUnavailable(Found.status()))
    return Found.status();
  v1::Report Failed;
  Failed.set_llvm(B.request().llvm());
  setReason(Failed, makeReason(v1::REASON_NOT_RUN,
                               {{"detail", escapeIfBinary(std::string(
                                               Found.status().message()))}}));
  return Failed;
}

namespace {

class RegressionReproducer {
public:
  RegressionReproducer(Connection &Service, const StoredComparison &Both,
                       const std::optional<Confinement> &Limits)
      : Service(Service), Both(Both), Runner(Both.older(), Service, Limits) {
    Runner.FindsInstead = [this](const ReproCase &Candidate) {
      return findAgain(Candidate);
    };
  }

  absl::StatusOr<ReproResult> run(const ReproTask &Task) {
    for (const ReproContext *Side : {&Both.A, &Both.B})
      for (const v1::File &File : Side->SideFiles) {
        ASSIGN_OR_RETURN(SideFiles[File.name()], Service.download(File));
      }
    ASSIGN_OR_RETURN(bool HasOneModule, tryOneModule(Task));
    if (!HasOneModule) {
      RETURN_IF_ERROR(useOwnModules());
      if (Task.Reduces)
        Result.Summary.add_notes(
            "it is not reduced, because it needs a module from each front end");
    }
    for (const auto &[Name, Content] : Result.Files)
      Result.Summary.add_files(Name);
    return std::move(Result);
  }

private:
  /// A reduction must not slide to another pass that costs as much.
  absl::StatusOr<std::optional<v1::Finding>>
  findAgain(const ReproCase &Candidate) const {
    ASSIGN_OR_RETURN(v1::Report Searched,
                     Both.search(Service, Candidate.Input));
    const v1::MetricGap &Wanted = Both.Finding.regression();
    for (const v1::Finding &Each : Searched.findings())
      if (const v1::MetricGap &Gap = Each.regression();
          Each.pass_label() == Both.Finding.pass_label() &&
          Gap.unit() == Wanted.unit() && Gap.change() == Wanted.change() &&
          (Gap.is_confirmed() || !Wanted.is_confirmed()))
        return Each;
    return std::nullopt;
  }

  /// Makes the result out of \p Inputs, if the stock tools show the gap there.
  bool adopt(const v1::Finding &Finding, const CaseRunner::Files &Inputs) {
    RegressionCase Case{Both.A, Both.B, Finding, Inputs.begin()->first,
                        Inputs.rbegin()->first};
    CaseRunner::Files All = SideFiles;
    All.insert(Inputs.begin(), Inputs.end());
    All["repro.sh"] = regressionScript(Case);
    if (!Runner.succeeds("unset LLVM_BIN BASELINE_BIN; sh repro.sh", Scratch(),
                         All))
      return false;
    All["report.md"] = regressionReport(Case, Inputs.begin()->second);
    Result.Files = std::move(All);
    std::string Size = "the module of each front end";
    if (Inputs.size() == 1)
      Size = count(std::ranges::count(Inputs.begin()->second, '\n'), "line",
                   "lines") +
             " of IR";
    Result.Summary.set_description(fmt::format(
        "{}. The reproducer runs A and B on {}.", headline(Finding), Size));
    return true;
  }

  absl::StatusOr<bool> tryOneModule(const ReproTask &Task) {
    if (Both.Finding.regression().is_from_front_end())
      return false;
    ASSIGN_OR_RETURN(ReproCase Whole, Runner.wholeCase());
    if (!adopt(Both.Finding, {{Whole.inputName(), Whole.Input}}))
      return false;
    if (!Task.Reduces) {
      store(Whole, Both.Finding);
      return true;
    }
    ASSIGN_OR_RETURN(
        std::optional<Reduced> Small,
        reduceModule(Runner, Whole, Task.BudgetSeconds, Result.Summary));
    if (!Small || !adopt(Small->Finding,
                         {{Small->Case.inputName(), Small->Case.Input}})) {
      Result.Summary.add_notes("it is not reduced, because no smaller module "
                               "shows the regression in the same pass");
      return true;
    }
    Result.Summary.mutable_reproducer()->set_reduced(
        Small->Case.Spec.reduced());
    if (Small->Case.Spec.reduced())
      store(Small->Case, Small->Finding);
    return true;
  }

  void store(ReproCase &Found, const v1::Finding &Shown) {
    Found.Spec.set_finding_id(Both.Finding.id());
    *Found.Spec.mutable_shown() = Shown;
    storeReproducer(Service, Found, Result.Summary);
  }

  absl::Status useOwnModules() {
    CaseRunner::Files Inputs;
    for (auto [Side, Stem] :
         {std::pair{&Both.A, "input-a"}, {&Both.B, "input-b"}}) {
      ASSIGN_OR_RETURN(std::string Module,
                       Service.download(Side->request().module()));
      Inputs[std::string(Stem) + (isBitcode(Module) ? ".bc" : ".ll")] = Module;
    }
    if (adopt(Both.Finding, Inputs))
      return absl::OkStatus();
    return absl::UnknownError(
        fmt::format("the tools in {} and {} do not show this regression; was "
                    "an LLVM rebuilt? They printed:\n{}",
                    Both.A.Tools, Both.B.Tools, Runner.lastLog()));
  }

  Connection &Service;
  const StoredComparison &Both;
  CaseRunner Runner;
  CaseRunner::Files SideFiles;
  ReproResult Result;
};

} // namespace

absl::StatusOr<ReproResult> reproduceRegression(Connection &Service,
                                                const v1::Sighting &Seen,
                                                const ReproTask &Task) {
  if (Task.Reduces && !canBeReduced(Seen.finding()))
    return absl::InvalidArgumentError(
        "this regression cannot be reduced, because each attempt would run "
        "your test or use up the time limit; leave out --reduce");
  static const RE2 OtherFormat("apple|windows|mingw|cygwin|uefi|wasm|aix|zos",
                               RE2::Latin1);
  if (Seen.finding().regression().unit() == v1::UNIT_BYTES &&
      RE2::PartialMatch(Seen.job().report().target(), OtherFormat))
    return absl::UnknownError(
        "the stock tools give the size of a function only in ELF objects, "
        "which this target does not have");
  ASSIGN_OR_RETURN(
      StoredComparison Both,
      StoredComparison::open(Service, Seen, Task, /*NeedsB=*/true));
  std::optional<Confinement> Limits;
  if (Task.ConfinesTools) {
    ASSIGN_OR_RETURN(Limits, confineTools(Both.A, Task));
    ASSIGN_OR_RETURN(Confinement OfB, confineTools(Both.B, Task));
    Limits->Readable.insert(Limits->Readable.end(), OfB.Readable.begin(),
                            OfB.Readable.end());
  }
  ASSIGN_OR_RETURN(ReproResult Result,
                   RegressionReproducer(Service, Both, Limits).run(Task));
  for (const ReproContext *Side : {&Both.A, &Both.B})
    if (!Side->Safe.LeftOut.empty())
      Result.Summary.add_notes(describeLeftOut(*Side));
  return Result;
}

} // namespace passblame
