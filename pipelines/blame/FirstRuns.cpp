#include "pipelines/blame/FirstRuns.h"

#include "pipelines/blame/failures/WrongTarget.h"
#include "pipelines/blame/variance/Shortcut.h"
#include "support/text/EnumNames.h"

namespace passblame {

static bool needsOutput(const v1::Request &Request) {
  return Request.keep_output() || !Request.origin().output().empty();
}

static v1::RunSpec verifiedRun(const v1::Request &Request, v1::Twin Twin) {
  v1::RunSpec Spec = specFor(Twin);
  Spec.mutable_verify()->set_ir(true);
  Spec.mutable_verify()->set_machine_code(true);
  Spec.mutable_verify()->set_exhaustive(Request.exhaustive());
  return Spec;
}

Run runAsGiven(Investigation &Inv) {
  v1::RunSpec Spec = verifiedRun(Inv.Request, v1::TWIN_AS_GIVEN);
  Spec.mutable_record()->set_output(needsOutput(Inv.Request));
  return {Spec, Inv.Runs.run(Spec)};
}

Run runUnverified(Investigation &Inv) {
  v1::RunSpec Spec = specFor(v1::TWIN_AS_GIVEN);
  Spec.mutable_record()->set_output(needsOutput(Inv.Request));
  return {Spec, Inv.Runs.run(Spec)};
}

v1::Twin firstTwin(const Investigation &Inv) {
  if (!Inv.makesCheck(v1::CHECK_DEBUG_VARIANCE))
    return v1::TWIN_AS_GIVEN;
  return Inv.Report.debug_info() == v1::DEBUG_INFO_ORIGINAL ? v1::TWIN_DEBUG
                                                            : v1::TWIN_PLAIN;
}

/// Whether that twin of a compiler's module gives the compiler's own output.
static bool firstTwinIsAsGiven(const Investigation &Inv) {
  bool IsUntouched =
      firstTwin(Inv) == v1::TWIN_DEBUG || !Inv.Input.HasDebugInfo;
  return IsUntouched && Inv.Request.has_origin() && !Inv.Input.RunsDebugify &&
         Inv.Runs.can(Ability::VerifyCheaply);
}

std::vector<Run> runTwins(Investigation &Inv, bool WritesAssembly) {
  SpecPair Specs{verifiedRun(Inv.Request, v1::TWIN_PLAIN),
                 verifiedRun(Inv.Request, v1::TWIN_DEBUG)};
  for (v1::RunSpec &Spec : Specs) {
    Spec.mutable_variant()->set_writes_assembly(WritesAssembly);
    Spec.mutable_record()->set_output_hashes(true);
    prepareShortcut(Inv, Spec);
  }
  if (firstTwin(Inv) == v1::TWIN_DEBUG)
    std::swap(Specs[0], Specs[1]);
  if (firstTwinIsAsGiven(Inv) && WritesAssembly != Inv.Input.WritesObject)
    Specs[0].mutable_record()->set_output(needsOutput(Inv.Request));
  RunPair Twins = runPair(Inv, Specs);
  return {Twins.begin(), Twins.end()};
}

std::vector<Run> makeFirstRuns(Investigation &Inv) {
  if (Inv.makesCheck(v1::CHECK_DEBUG_VARIANCE))
    return runTwins(Inv, /*WritesAssembly=*/!Inv.Input.WritesObject);
  // An initializer list would copy the output, which can be large.
  std::vector<Run> Only;
  Only.push_back(runAsGiven(Inv));
  return Only;
}

Rejection checkFirstRuns(Investigation &Inv, const std::vector<Run> &First) {
  if (Rejection Why = rejectionOf(First.front().Result))
    return Why;
  if (Rejection Why = checkTargetFits(Inv, First.front()))
    return Why;
  for (const v1::Reason &Doubt : First.front().Result.doubts())
    Inv.Doubts.push_back(Doubt);
  if (const Run &Other = First.back(); isRejected(Other.Result))
    Inv.addDoubt(v1::REASON_ONE_TWIN_ENDS_EARLY,
                 {{"twin", spell(Other.twin())},
                  {"pass", Other.Result.reached().pass_label()}},
                 Other.Result.reason());
  return std::nullopt;
}

bool needsRunAsGiven(const Investigation &Inv, const std::vector<Run> &First) {
  const Run &MostLikeInput = First.front();
  bool IsFinishedTwin = MostLikeInput.twin() != v1::TWIN_AS_GIVEN &&
                        hasOutput(MostLikeInput.Result);
  bool LacksOutput =
      needsOutput(Inv.Request) && !MostLikeInput.Result.has_output();
  return IsFinishedTwin && (LacksOutput || Inv.Input.RunsDebugify);
}

bool endsInPrinter(const Run &Twin) {
  const v1::RunResult &Result = Twin.Result;
  const v1::Finding &Last = Result.failures().empty()
                                ? Result.reached()
                                : Result.failures().rbegin()->finding();
  return !hasOutput(Result) && Last.pass_label().ends_with("Assembly Printer");
}

} // namespace passblame
