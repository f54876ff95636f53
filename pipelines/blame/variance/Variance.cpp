#include "pipelines/blame/variance/Variance.h"

#include "pipelines/blame/variance/DifferenceFindings.h"
#include "pipelines/blame/variance/Nondeterminism.h"
#include "pipelines/blame/variance/ObjectWriter.h"
#include "pipelines/blame/variance/Shortcut.h"

namespace passblame {

/// Nothing if a run ends early, which is then a doubt.
static std::optional<RunPair> runToOutput(Investigation &Inv,
                                          const SpecPair &Specs) {
  RunPair Pair = runPair(Inv, Specs);
  for (const Run &Side : Pair)
    if (!hasOutput(Side.Result)) {
      Inv.addDoubt(v1::REASON_RERUN_ENDS_EARLY, {}, Side.Result.reason());
      return std::nullopt;
    }
  return Pair;
}

/// For outputs that are IR or assembly.
static void blameCode(Investigation &Inv, const RunPair &Twins) {
  Names Differing = differingOutputs(Twins);
  for (const v1::Finding &Failure : Inv.Findings)
    if (Failure.kind() != v1::FINDING_KIND_DEBUG_VARIANCE)
      Differing.erase(Failure.function());
  if (Differing.empty())
    return;

  SpecPair Specs = outputReplaysOf(Twins);
  for (v1::RunSpec &Spec : Specs) {
    Spec.mutable_record()->set_traces(true);
    if (!Inv.Runs.can(Ability::TraceEverything))
      Spec.mutable_record()->mutable_watched()->Add(Differing.begin(),
                                                    Differing.end());
  }
  std::optional<RunPair> Traced = runToOutput(Inv, Specs);
  if (!Traced)
    return;
  if (Inv.isThorough())
    for (int Side : {0, 1})
      blameNondeterminism(Inv, Twins[Side], (*Traced)[Side], Differing);
  if (!Differing.empty())
    blameDifferences(Inv, std::move(*Traced), Differing);
}

/// Returns false, and adds nothing, unless a shortcut explains all that differs
/// in \p Twins. \p First are the first runs.
static bool blameByShortcut(Investigation &Inv, const RunPair &Twins,
                            const RunPair &First) {
  std::optional<RunPair> Short = takeShortcut(Inv, Twins, First);
  if (!Short)
    return false;
  Investigation Trial{Inv.Request, Inv.Input, Inv.Runs};
  blameCode(Trial, *Short);
  if (Trial.Findings.empty() || Trial.hasFailure() || !Trial.Doubts.empty())
    return false;
  std::ranges::move(Trial.Findings, std::back_inserter(Inv.Findings));
  for (const Run &Side : *Short)
    Inv.Shortcuts.push_back(Side.Spec.variant());
  return true;
}

static void blameOutputs(Investigation &Inv, const RunPair &Twins) {
  if (differingOutputs(Twins).empty())
    return;
  if (!Twins[0].Result.has_object_writer()) {
    if (!blameByShortcut(Inv, Twins, Twins))
      blameCode(Inv, Twins);
    return;
  }

  // The objects decide that there is a difference, and assembly shows where.
  SpecPair Specs = outputReplaysOf(Twins);
  for (v1::RunSpec &Spec : Specs)
    Spec.mutable_variant()->set_writes_assembly(true);
  std::optional<RunPair> Assembly =
      runToOutput(Inv, withoutOptimizer(Specs, Twins));
  if (!Assembly)
    return;
  if (differingOutputs(*Assembly).empty()) {
    if (!Inv.hasFailure())
      blameObjectWriter(Inv, Twins);
  } else if (!blameByShortcut(Inv, *Assembly, Twins)) {
    blameCode(Inv, {Run{Specs[0], (*Assembly)[0].Result},
                    Run{Specs[1], (*Assembly)[1].Result}});
  }
}

/// The passes that are meant to read source lines cut the pipeline into parts.
/// Each part is checked with two runs that both have debug info before it, and
/// that both have none after it.
static void blameBetweenLineReaders(Investigation &Inv, const RunPair &Twins) {
  const Run &Debug = Twins[1];
  auto StrippedBefore = [&](unsigned Execution) {
    v1::RunSpec Spec = outputReplayOf(Debug.Spec);
    Spec.mutable_variant()->set_strip_before(Execution);
    return Spec;
  };
  v1::RunSpec Without = outputReplayOf(Twins[0].Spec);
  auto CompareWith = [&](const v1::RunSpec &With) {
    if (std::optional<RunPair> Pair = runToOutput(Inv, {Without, With}))
      blameOutputs(Inv, *Pair);
  };

  unsigned PartStart = 1;
  for (const v1::Finding &Reader : Debug.Result.line_readers()) {
    if (PartStart < Reader.execution())
      CompareWith(StrippedBefore(Reader.execution()));
    PartStart = Reader.execution() + 1;
    Without = StrippedBefore(PartStart);
    Inv.addNoteOnce(Reader.pass() +
                    " is meant to read source lines, so only the passes before "
                    "and after it were checked for debug variance");
  }
  if (PartStart <= Debug.Result.executions() || Debug.Result.has_uncounted())
    CompareWith(outputReplayOf(Debug.Spec));
}

/// Debugify describes every value, which a front end does not. So the user may
/// add -g to the command and see no difference.
static void noteSyntheticDebugInfo(Investigation &Inv) {
  const std::string &Compiler = Inv.Request.compiler();
  bool IsClang =
      Compiler.empty() ? Inv.Request.has_origin() : Compiler == "clang";
  bool LacksOwn = Inv.Report.debug_info() == v1::DEBUG_INFO_DEBUGIFY &&
                  Inv.Request.debug_info() != v1::DEBUG_INFO_DEBUGIFY;
  if (IsClang && LacksOwn &&
      std::ranges::count(Inv.Findings, v1::FINDING_KIND_DEBUG_VARIANCE,
                         &v1::Finding::kind))
    Inv.addNoteOnce("the command has no -g, so this was found with synthetic "
                    "debug info, and real debug info may not show it; add -g "
                    "to the command to check that");
}

void blameVariance(Investigation &Inv, const std::vector<Run> &Twins) {
  RunPair Pair{Twins[0], Twins[1]};
  if (Pair[0].twin() != v1::TWIN_PLAIN)
    std::swap(Pair[0], Pair[1]);

  if (!hasOutput(Pair[0].Result) || !hasOutput(Pair[1].Result))
    Inv.Report.add_notes("debug variance was not checked, because a run did "
                         "not reach the end of the pipeline");
  else if (Pair[1].Result.line_readers().empty())
    blameOutputs(Inv, Pair);
  else if (!differingOutputs(Pair).empty())
    blameBetweenLineReaders(Inv, Pair);
  noteSyntheticDebugInfo(Inv);
}

} // namespace passblame
