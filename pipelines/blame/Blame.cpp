#include "pipelines/blame/Blame.h"

#include "pipelines/blame/CompilerReplay.h"
#include "pipelines/blame/History.h"
#include "pipelines/blame/Inquiry.h"
#include "pipelines/blame/RequiredPasses.h"
#include "pipelines/blame/checks/Losses.h"
#include "pipelines/blame/failures/Failures.h"
#include "pipelines/blame/failures/WrongTarget.h"
#include "pipelines/blame/variance/Variance.h"
#include "pipelines/linked/Text.h"
#include "pipelines/linked/drivers/Flags.h"
#include "pipelines/linked/drivers/Input.h"
#include "pipelines/linked/drivers/Rejection.h"
#include "pipelines/linked/drivers/Twins.h"
#include "support/Findings.h"
#include "support/text/EnumNames.h"
#include "support/text/Wording.h"

#include "llvm/CodeGen/CommandFlags.h"
#include "llvm/TargetParser/Host.h"

using namespace llvm;

namespace passblame {

static bool comparesTwins(const v1::Request &Request) {
  return is_contained(Request.checks(), v1::CHECK_DEBUG_VARIANCE);
}

static bool needsOutput(const v1::Request &Request) {
  return Request.keep_output() || !Request.origin().output().empty();
}

static bool describesNoCode(const Module &M) {
  auto Defined = make_filter_range(
      M, [](const Function &F) { return !F.isDeclaration(); });
  return hasDebugInfo(M) && !Defined.empty() &&
         none_of(Defined, std::mem_fn(&Function::getSubprogram));
}

static void describeInput(const v1::Request &Request, const Input &In,
                          v1::Report &Report) {
  Report.set_pipeline(flags().Pipeline);
  Report.set_target(toUtf8(In.Target
                               ? In.Target->getTargetTriple().str()
                               : Triple(In.Module->getTargetTriple()).str()));
  if (Report.target().empty() && Request.codegen())
    Report.set_target(sys::getDefaultTargetTriple());
  if ((comparesTwins(Request) ||
       is_contained(Request.checks(), v1::CHECK_DEBUG_LOSS)) &&
      !Request.has_inquiry())
    Report.set_debug_info(debugSource(Request, *In.Module));
  for (const std::string &Note :
       concat<const std::string>(flags().Notes, In.Notes))
    Report.add_notes(Note);
  noteMisfits(In, Report);
  if (StringRef Pipeline = flags().Pipeline;
      Request.has_origin() && Pipeline.contains("pre-link"))
    Report.add_notes(
        std::string("only the passes before the link ran; `passblame check "
                    "--lto ") +
        (Pipeline.contains("thinlto") ? "thin" : "full") +
        " OBJECT...` checks the rest, and the code generator");
  if (!In.DiscardedDebugInfo.empty())
    Report.add_notes("LLVM discarded the module's debug info, because " +
                     In.DiscardedDebugInfo);
  if (Report.debug_info() == v1::DEBUG_INFO_ORIGINAL &&
      describesNoCode(*In.Module))
    Report.add_notes("no function has any of the module's debug info; "
                     "--debug-info debugify gives each some");
  if (In.DiscardedTbaa)
    Report.add_notes(
        "LLVM discarded the module's !tbaa tags, because one is malformed");
}

static Error checkDebugInfo(const v1::Request &Request, const Input &In) {
  if (Request.debug_info() != v1::DEBUG_INFO_ORIGINAL ||
      hasDebugInfo(*In.Module))
    return Error::success();
  return invalidInput(Request.module().name() +
                      (In.DiscardedDebugInfo.empty()
                           ? " has no debug info"
                           : " has debug info that LLVM discards, because " +
                                 In.DiscardedDebugInfo) +
                      "; use --debug-info debugify");
}

static v1::RunSpec checked(const v1::Request &Request, v1::Twin Twin) {
  v1::RunSpec Spec;
  Spec.set_twin(Twin);
  Spec.set_verify(true);
  Spec.set_verify_machine_code(true);
  Spec.set_exhaustive(Request.exhaustive());
  bool IsCompared = Twin != v1::TWIN_AS_GIVEN;
  Spec.set_summarize(IsCompared);
  Spec.set_keep_output(!IsCompared && needsOutput(Request));
  return Spec;
}

static Run runAsGiven(const v1::Request &Request, Runner &Runs) {
  v1::RunSpec Spec = checked(Request, v1::TWIN_AS_GIVEN);
  return {Spec, Runs.run(Spec)};
}

/// Runs the twins, the one that is most like the input first.
static std::vector<Run> runTwins(const v1::Request &Request, const Input &In,
                                 bool WritesObject, Runner &Runs) {
  if (!comparesTwins(Request))
    return {runAsGiven(Request, Runs)};
  std::array Specs{checked(Request, v1::TWIN_PLAIN),
                   checked(Request, v1::TWIN_DEBUG)};
  for (v1::RunSpec &Spec : Specs)
    Spec.set_plain_assembly(!WritesObject);
  if (debugSource(Request, *In.Module) == v1::DEBUG_INFO_ORIGINAL)
    std::swap(Specs[0], Specs[1]);
  std::vector<Run> Twins;
  for (auto &&[Spec, Result] : zip(Specs, Runs.runBoth(Specs)))
    Twins.push_back({Spec, std::move(Result)});
  return Twins;
}

static bool endsInPrinter(const Run &Twin) {
  const v1::RunResult &Result = Twin.Result;
  const v1::Finding &Last = Result.failures().empty()
                                ? Result.reached()
                                : Result.failures().rbegin()->finding();
  return Result.finals().empty() &&
         Last.pass_label().ends_with("Assembly Printer");
}

static Error checkEnds(const Input &In, ArrayRef<Run> Twins, Runner &Runs,
                       Outcome &Found) {
  if (Error Failed = endedEarly(Twins.front().Result))
    return Failed;
  if (Error Failed = checkTargetFits(In, Twins.front(), Runs))
    return Failed;
  const Run &Last = Twins.back();
  if (Error Failed = endedEarly(Last.Result)) {
    const std::string &Pass = Last.Result.reached().pass_label();
    Found.Doubts.push_back("only the " + spell(Last.Spec.twin()) +
                           " twin ends early" +
                           (Pass.empty() ? "" : ", in " + Pass) + ": " +
                           toString(std::move(Failed)));
  }
  return Error::success();
}

static void compareTwins(const v1::Request &Request, ArrayRef<Run> Twins,
                         Runner &Runs, Outcome &Found, v1::Report &Report) {
  bool PlainIsFirst = Twins[0].Spec.twin() == v1::TWIN_PLAIN;
  const Run &Plain = Twins[!PlainIsFirst], &Debug = Twins[PlainIsFirst];
  if (!Plain.Result.finals().empty() && !Debug.Result.finals().empty())
    compareTwinOutputs(Request, Plain, Debug, Runs, Found, Report);
  else
    Report.add_notes("debug variance was not checked, because a twin did not "
                     "reach the end of the pipeline");
}

/// The twins do not write the user's output, and leave out the command's own
/// debugify.
static bool needsRunAsGiven(const v1::Request &Request, ArrayRef<Run> Twins) {
  return comparesTwins(Request) && !Twins[0].Result.finals().empty() &&
         (needsOutput(Request) || !givenDebugifyOptions().empty());
}

/// The next command of a pipe may still need the output.
static Error refuseEmptyPipeline(const v1::Request &Request, Runner &Runs,
                                 Conclusion &Result) {
  if (Request.keep_output()) {
    Run AsGiven = runAsGiven(Request, Runs);
    takeOutput(AsGiven.Result, Result);
  }
  return usageError(
      Twine(NoPipeline) +
      (Request.has_origin()
           ? ""
           : "; give it a pipeline, such as -passes='default<O2>'"));
}

static Error examine(const v1::Request &Request, const Input &In, Runner &Runs,
                     Outcome &Found, Conclusion &Result) {
  v1::Report &Report = *Result.Answer.mutable_report();
  if (Request.tool() == v1::TOOL_OPT && !Request.codegen() &&
      flags().Pipeline.empty())
    return refuseEmptyPipeline(Request, Runs, Result);
  if (Error Failed = checkDebugInfo(Request, In))
    return Failed;
  bool WritesObject = codegen::getFileType() == CodeGenFileType::ObjectFile;
  std::vector<Run> Twins = runTwins(Request, In, WritesObject, Runs);
  Error Ended = checkEnds(In, Twins, Runs, Found);
  if (!Ended) {
    Report.set_executions(Twins.front().Result.executions());
    if (Report.executions() == 0 && Twins.front().Result.finished())
      Report.add_notes("no pass ran, so only the input was checked");
    blameFailures(Request, Twins, Runs, Found);
  }
  // Without objects, the assembly can still show a variance.
  if (comparesTwins(Request) && WritesObject && any_of(Twins, endsInPrinter))
    compareTwins(Request, runTwins(Request, In, /*WritesObject=*/false, Runs),
                 Runs, Found, Report);
  else if (comparesTwins(Request) && !Ended)
    compareTwins(Request, Twins, Runs, Found, Report);
  if (Ended)
    return Ended;

  Run AsGiven = Twins.front();
  if (needsRunAsGiven(Request, Twins)) {
    AsGiven = runAsGiven(Request, Runs);
    // After a failure, an early end may be its consequence.
    if (!hasFailure(Found))
      if (Error Failed = endedEarly(AsGiven.Result))
        return Failed;
    blameFurtherFailures(Request, AsGiven, Twins, Runs, Found);
  }
  compareReplay(Request.origin(), AsGiven.Result, Found, Report);
  if (Request.keep_output())
    takeOutput(AsGiven.Result, Result);
  if (Request.keep_output() && !Report.has_output())
    Report.add_notes("there is no output, as the stock tool would have failed");
  if (Error Failed = blameLosses(Request, In, Runs, Found, Report))
    return Failed;
  if (!Request.hasty()) {
    v1::Twin First = Twins.front().Spec.twin();
    unnumberRequiredPasses(Found.Findings, First, Runs);
    addHistories(Found.Findings, First, Runs);
  }
  return Error::success();
}

Conclusion investigate(const v1::Request &Request, const Input &In,
                       Runner &Runs) {
  Conclusion Result;
  v1::Report &Report = *Result.Answer.mutable_report();
  describeInput(Request, In, Report);
  if (Request.has_inquiry()) {
    inquire(Request, Runs, Result);
    return Result;
  }
  Outcome Found;
  Error Failed = examine(Request, In, Runs, Found, Result);
  for (v1::Finding &Each : Found.Findings)
    numberForCommand(Each, Request);
  if (Failed && Found.Findings.empty()) {
    recordRejection(std::move(Failed), Report);
  } else {
    // What stops a later check takes nothing from the findings so far.
    if (Failed)
      Found.Doubts.push_back(excerpt(toString(std::move(Failed))));
    giveVerdict(Found, Report);
  }

  Result.Answer.set_reusable(isReusable(Report, Found));
  Result.Answer.set_depends_on_name(!Report.error().empty() ||
                                    In.Module->getSourceFileName() ==
                                        In.Module->getModuleIdentifier());
  return Result;
}

} // namespace passblame
