#include "pipelines/blame/Blame.h"

#include "pipelines/blame/CompilerReplay.h"
#include "pipelines/blame/FirstRuns.h"
#include "pipelines/blame/History.h"
#include "pipelines/blame/InputNotes.h"
#include "pipelines/blame/Inquiry.h"
#include "pipelines/blame/RequiredPasses.h"
#include "pipelines/blame/ShortDiff.h"
#include "pipelines/blame/Verdict.h"
#include "pipelines/blame/checks/Checks.h"
#include "pipelines/blame/failures/Failures.h"
#include "pipelines/blame/variance/Variance.h"
#include "support/text/EnumNames.h"

namespace passblame {

static Rejection checkHasPipeline(Investigation &Inv) {
  const v1::Request &Request = Inv.Request;
  if (Request.tool() != v1::TOOL_OPT || Request.codegen() ||
      !Request.compiler().empty() || !Inv.Input.Pipeline.empty())
    return std::nullopt;
  // The next command of a pipe may still need the output.
  if (Request.keep_output()) {
    Run AsGiven = runAsGiven(Inv);
    Inv.takeOutput(AsGiven.Result);
  }
  return makeReason(Request.has_origin() ? v1::REASON_COMPILER_RUNS_NO_PASS
                                         : v1::REASON_NO_PIPELINE);
}

static Rejection checkHasDebugInfo(const Investigation &Inv) {
  if (Inv.Request.debug_info() != v1::DEBUG_INFO_ORIGINAL ||
      Inv.Input.HasDebugInfo)
    return std::nullopt;
  const std::string &Why = Inv.Input.WhyDebugInfoIsDiscarded;
  return makeReason(Why.empty() ? v1::REASON_NO_DEBUG_INFO
                                : v1::REASON_DEBUG_INFO_DISCARDED,
                    {{"file", Inv.Request.module().name()}, {"detail", Why}});
}

static void countExecutions(Investigation &Inv, const v1::RunResult &Result) {
  if (Result.has_uncounted())
    return;
  Inv.Report.set_executions(Result.executions());
  if (Result.executions() == 0 && Result.finished())
    Inv.Report.add_notes("no pass ran, so only the input was checked");
}

/// The checks verify and debug-variance, which share \p First.
static Rejection blameFirstRuns(Investigation &Inv,
                                const std::vector<Run> &First) {
  Rejection Rejected = checkFirstRuns(Inv, First);
  if (!Rejected) {
    countExecutions(Inv, First.front().Result);
    blameFailures(Inv, First);
  }
  if (!Inv.makesCheck(v1::CHECK_DEBUG_VARIANCE))
    return Rejected;

  // Without objects, the assembly can still show a variance.
  if (Inv.Input.WritesObject && std::ranges::any_of(First, endsInPrinter))
    blameVariance(Inv, runTwins(Inv, /*WritesAssembly=*/true));
  else if (!Rejected)
    blameVariance(Inv, First);
  return Rejected;
}

/// Compares the output of \p AsGiven with the compiler's, and keeps it if the
/// request asks for that.
static void useOutput(Investigation &Inv, v1::RunResult &AsGiven) {
  compareWithCompiler(Inv, AsGiven);
  if (!Inv.Request.keep_output())
    return;
  Inv.takeOutput(AsGiven);
  if (!Inv.Report.has_output())
    Inv.Report.add_notes(
        "there is no output, because the tool itself would have failed");
}

/// Checks what only a run of the untouched module shows, and takes its output.
static Rejection blameRunAsGiven(Investigation &Inv,
                                 const std::vector<Run> &First) {
  Run AsGiven = runAsGiven(Inv);
  // After a failure, an early end may be its consequence.
  if (isRejected(AsGiven.Result) && !Inv.hasFailure())
    return AsGiven.Result.reason();
  blameFurtherFailures(Inv, AsGiven, First);
  useOutput(Inv, AsGiven.Result);
  return std::nullopt;
}

/// Verifies the twins, and then the module as given if that can show more.
static Rejection verifyFirst(Investigation &Inv) {
  std::vector<Run> First = makeFirstRuns(Inv);
  if (Rejection Why = blameFirstRuns(Inv, First))
    return Why;
  if (needsRunAsGiven(Inv, First))
    return blameRunAsGiven(Inv, First);
  useOutput(Inv, First.front().Result);
  return std::nullopt;
}

/// Where verifying costs many times as much as compiling, a command that fails
/// by itself gets its answer without that.
static Rejection compileFirst(Investigation &Inv) {
  std::vector<Run> Unverified;
  Unverified.push_back(runUnverified(Inv));
  v1::RunResult &Result = Unverified.front().Result;
  if (Rejection Why = checkFirstRuns(Inv, Unverified))
    return Why;
  countExecutions(Inv, Result);
  useOutput(Inv, Result);
  if (Result.failures().empty())
    return blameFirstRuns(Inv, makeFirstRuns(Inv));

  blameFailures(Inv, Unverified);
  Inv.Report.clear_debug_info();
  if (Inv.makesCheck(v1::CHECK_DEBUG_VARIANCE))
    Inv.Report.add_notes(
        "debug variance was not checked, because a pass fails");
  return std::nullopt;
}

static Rejection runChecks(Investigation &Inv) {
  if (Inv.Request.has_edit())
    return checkWrongCode(Inv);
  if (Rejection Why = checkHasPipeline(Inv))
    return Why;
  if (Rejection Why = checkHasDebugInfo(Inv))
    return Why;
  for (int Number : Inv.Request.checks())
    if (auto Check = static_cast<v1::Check>(Number); !Inv.Runs.supports(Check))
      Inv.addDoubt(v1::REASON_CHECK_NOT_SUPPORTED, {{"check", spell(Check)}});

  bool VerifiesFirst = Inv.Runs.can(Ability::VerifyCheaply);
  if (Rejection Why = VerifiesFirst ? verifyFirst(Inv) : compileFirst(Inv))
    return Why;
  if (Rejection Why = runFurtherChecks(Inv))
    return Why;

  if (Inv.isThorough() && Inv.Runs.can(Ability::SkipPasses))
    unnumberRequiredPasses(Inv, firstTwin(Inv));
  if (Inv.isThorough() && Inv.Runs.can(Ability::RecordHistories))
    addHistories(Inv, firstTwin(Inv));
  if (!Inv.Runs.can(Ability::RecordHistories))
    for (v1::Finding &Finding : Inv.Findings)
      Finding.clear_history();
  return std::nullopt;
}

BlameResult blame(const v1::Request &Request, const InputFacts &Input,
                  Runner &Runs) {
  Investigation Inv{Request, Input, Runs};
  describeInput(Inv);

  v1::Answer Answer;
  if (Request.has_inquiry()) {
    answerInquiry(Inv);
  } else {
    giveVerdict(Inv, runChecks(Inv));
    Answer.set_reusable(isReusable(Inv));
    Answer.set_depends_on_name(Inv.Report.has_reason() ||
                               Input.OutputHasModuleName);
  }
  shortenDiffs(Inv.Report);
  *Answer.mutable_report() = std::move(Inv.Report);
  return {std::move(Answer), std::move(Inv.Output)};
}

} // namespace passblame
