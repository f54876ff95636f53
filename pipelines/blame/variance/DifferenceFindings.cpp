#include "pipelines/blame/variance/DifferenceFindings.h"

#include "pipelines/blame/Diff.h"
#include "pipelines/blame/LineReaders.h"
#include "pipelines/blame/variance/HiddenCause.h"
#include "pipelines/blame/variance/RootDifferences.h"
#include "support/Findings.h"

#include <span>

namespace passblame {

/// Replays both runs, for the code after each guilty pass and in the output.
static RunPair takeSnapshots(Investigation &Inv, const RunPair &Traced,
                             std::span<const RootDifference> Roots) {
  SpecPair Specs = outputReplaysOf(Traced);
  for (int Side : {0, 1}) {
    Specs[Side].set_numbers_passes(true);
    for (const RootDifference &Root : Roots) {
      addSnapshot(Specs[Side], Root.At.Function, Root.At.Start[Side]);
      Specs[Side].mutable_record()->add_output_listings(Root.At.Function);
    }
  }
  if (areTwins(Traced))
    return runPair(Inv, Specs);

  // Chance decides whether a fresh process differs again.
  RunPair Pair{Run{Specs[0], Inv.Runs.run(Specs[0])}, Run{Specs[1]}};
  for (int Tries = 6; Tries > 0; --Tries) {
    Pair[1].Result = Inv.Runs.runFresh(Specs[1]);
    if (!differingOutputs(Pair[1].Result, Traced[0].Result).empty())
      break;
  }
  return Pair;
}

/// The finding without its kind. It has no pass if the replays did not get
/// there.
static v1::Finding draftFinding(const RootDifference &Root,
                                const RunPair &Snapshots) {
  const Divergence &At = Root.At;
  const v1::Snapshot &Left =
      findSnapshot(Snapshots[0].Result, At.Function, At.Start[0]);
  const v1::Snapshot &Right =
      findSnapshot(Snapshots[1].Result, At.Function, At.Start[1]);
  v1::Finding Finding = At.HasStart[1] ? Right.site() : Left.site();
  Finding.set_function(At.Function);
  // An assembly printer leaves the machine code as it was.
  if (Left.fingerprint() != Right.fingerprint())
    Finding.set_diff(diff(Left.listing(), Right.listing()));
  Finding.set_output_diff(diffOutputs(Snapshots, At.Function));
  Finding.mutable_affected_functions()->Assign(Root.Affected.begin(),
                                               Root.Affected.end());
  return Finding;
}

namespace {

/// Completes the findings of one pair of twins, which share some further runs.
class VarianceFindings {
public:
  VarianceFindings(Investigation &Inv, const RunPair &Twins,
                   std::span<const RootDifference> Roots)
      : Inv(Inv), Twins(Twins), Roots(Roots), Causes(Twins, Inv.Runs) {}

  void add(const RootDifference &Root, v1::Finding Finding) {
    if (readsLines(Finding.pass()))
      return Inv.addDoubt(
          v1::REASON_PASS_READS_LINES,
          {{"pass", Finding.pass()}, {"function", Finding.function()}});

    Finding.set_caused_by_cfi(Finding.stage() == v1::TOOL_LLC &&
                              vanishesWithCfi(Root, Finding));
    Finding.set_message(
        Finding.caused_by_cfi()
            ? "the code differs only because debug info adds CFI instructions"
            : "the code differs with and without debug info from this pass on");
    *Finding.mutable_history() = whenTwinsPartAndMeet(Root);
    if (std::optional<v1::Finding> Earlier = findHiddenCause(Root, Finding))
      Finding = std::move(*Earlier);
    Finding.set_kind(v1::FINDING_KIND_DEBUG_VARIANCE);
    Finding.set_twin(v1::TWIN_BOTH);
    Inv.Findings.push_back(std::move(Finding));
  }

private:
  RunPair runWithCfi() {
    SpecPair Specs = outputReplaysOf(Twins);
    for (int Side : {0, 1}) {
      Specs[Side].mutable_variant()->set_forces_cfi(true);
      for (const RootDifference &Root : Roots)
        addSnapshot(Specs[Side], Root.At.Function, Root.At.Start[Side]);
    }
    return runPair(Inv, Specs);
  }

  /// Whether the difference goes away when both twins have frame information.
  bool vanishesWithCfi(const RootDifference &Root, const v1::Finding &Found) {
    if (!WithCfi)
      WithCfi = runWithCfi();
    const auto &[Left, Right] = *WithCfi;
    if (!hasOutput(Left.Result) || !hasOutput(Right.Result))
      return false;
    Names Differing = differingOutputs(*WithCfi);
    auto Differs = [&](const std::string &Name) {
      return Differing.contains(Name);
    };
    const Divergence &At = Root.At;
    if (!Differs(At.Function) && std::ranges::none_of(Root.Affected, Differs))
      return true;
    // A later pass may have a variance of its own in this function.
    uint64_t After =
        findSnapshot(Left.Result, At.Function, At.Start[0]).fingerprint();
    return !Found.diff().empty() && After != 0 &&
           After == findSnapshot(Right.Result, At.Function, At.Start[1])
                        .fingerprint();
  }

  /// Counts the executions of the twin that has the guilty one.
  v1::History whenTwinsPartAndMeet(const RootDifference &Root) const {
    int Side = Root.At.HasStart[1] ? 1 : 0;
    v1::History Marks;
    Marks.set_twin(Twins[Side].twin());
    auto Mark = [&](unsigned Execution, bool AreApart) {
      v1::History::Step &Step = *Marks.add_steps();
      Step.set_execution(Execution);
      Step.set_twins_apart(AreApart);
    };
    for (const Divergence &Each : Root.All) {
      Mark(Each.Start[Side], /*AreApart=*/true);
      Mark(Each.End[Side], /*AreApart=*/false);
    }
    return Marks;
  }

  /// The finding of an earlier pass, if that of \p Shown only shows the
  /// difference.
  std::optional<v1::Finding> findHiddenCause(const RootDifference &Root,
                                             const v1::Finding &Shown) {
    // A shortcut is taken only once the optimiser is ruled out.
    if (Inv.hasFailure() || !Inv.Runs.can(Ability::StripInOptimizer) ||
        Twins[1].Spec.variant().has_start())
      return std::nullopt;
    const std::string &Function = Root.At.Function;
    // A function that is inlined everywhere has no output of its own.
    bool IsGone = !Twins[1].Result.output_hashes().contains(Function) &&
                  !Root.Affected.empty();
    std::optional<unsigned> Cause = Causes.find(
        IsGone ? *Root.Affected.begin() : Function, Root.At.Start[1]);
    auto StartsAtCause = [&](const RootDifference &Other) {
      return Other.At.Start[1] == Cause;
    };
    if (!Cause || std::ranges::any_of(Roots, StartsAtCause))
      return std::nullopt;

    v1::RunSpec Spec = outputReplayOf(Twins[1].Spec);
    Spec.set_numbers_passes(true);
    Spec.set_stop_at(boundaryAfter(*Cause));
    addSnapshot(Spec, Function, *Cause);
    v1::Finding Earlier =
        findSnapshot(Inv.Runs.run(Spec), Function, *Cause).site();
    if (Earlier.pass_label().empty())
      return std::nullopt;
    Earlier.set_function(Function);
    Earlier.set_output_diff(Shown.output_diff());
    *Earlier.mutable_affected_functions() = Shown.affected_functions();
    Earlier.mutable_history()->set_twin(v1::TWIN_DEBUG);
    Earlier.set_message(
        "the code differs if this pass sees debug info, although "
        "that shows only from " +
        passName(Shown) + " on");
    return Earlier;
  }

  Investigation &Inv;
  const RunPair &Twins;
  std::span<const RootDifference> Roots;
  HiddenCauses Causes;
  std::optional<RunPair> WithCfi;
};

} // namespace

void blameDifferences(Investigation &Inv, RunPair Traced,
                      const Names &Differing) {
  std::vector<RootDifference> Roots =
      findRootDifferences(Inv, Traced, Differing);
  if (Roots.empty())
    return;
  RunPair Snapshots = takeSnapshots(Inv, Traced, Roots);
  VarianceFindings Variances(Inv, Traced, Roots);
  for (const RootDifference &Root : Roots) {
    v1::Finding Finding = draftFinding(Root, Snapshots);
    if (Finding.pass_label().empty()) {
      Inv.addDoubt(v1::REASON_DIFFERENCE_DID_NOT_REPEAT,
                   {{"function", Root.At.Function}});
    } else if (areTwins(Traced)) {
      Variances.add(Root, std::move(Finding));
    } else {
      Finding.set_kind(v1::FINDING_KIND_NONDETERMINISM);
      Finding.set_message(
          "the same input gives another result in a new process");
      Inv.Findings.push_back(std::move(Finding));
    }
  }
}

} // namespace passblame
