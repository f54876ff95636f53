#include "pipelines/blame/variance/Variance.h"

#include "pipelines/blame/Diff.h"
#include "pipelines/blame/Verdict.h"
#include "pipelines/blame/variance/RootDifferences.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace passblame {

using Pair = std::array<Run, 2>;

/// Nothing if a run ends early, which is then a doubt.
static std::optional<Pair> runPair(const std::array<v1::RunSpec, 2> &Specs,
                                   Runner &Runs, Outcome &Found) {
  std::array Results = Runs.runBoth(Specs);
  for (const v1::RunResult &Result : Results)
    if (Result.finals().empty()) {
      Found.Doubts.push_back("the twins differ, but a rerun ended early. " +
                             Result.error());
      return std::nullopt;
    }
  return Pair{Run{Specs[0], std::move(Results[0])},
              Run{Specs[1], std::move(Results[1])}};
}

/// For objects that differ although their assembly does not.
static void blameObjectWriter(const Pair &Objects, Runner &Runs,
                              Outcome &Found) {
  Names Differing = differingOutputs(Objects[0].Result, Objects[1].Result);
  // Code that moves takes with it all that follows.
  const auto &Exact = Objects[0].Result.exact_parts();
  auto First = find_if(Exact, [&](const std::string &Function) {
    return Differing.contains(Function);
  });
  if (First == Exact.end())
    return;
  const std::string &Function = *First;

  std::array Specs{outputReplayOf(Objects[0].Spec),
                   outputReplayOf(Objects[1].Spec)};
  for (v1::RunSpec &Spec : Specs) {
    Spec.set_detailed(true);
    Spec.add_final_listings(Function);
  }
  std::array Again{Runs.runFresh(Specs[0]), Runs.runFresh(Specs[1])};
  for (int Side : {0, 1})
    if (!differingOutputs(Again[Side], Objects[Side].Result).empty()) {
      Found.Doubts.emplace_back(
          "the twins' objects differ, but not in the same way each time");
      return;
    }

  v1::Finding Finding = Again[1].object_writer();
  Finding.set_kind(v1::FINDING_KIND_DEBUG_VARIANCE);
  Finding.set_twin(v1::TWIN_BOTH);
  Finding.mutable_history()->set_twin(v1::TWIN_DEBUG);
  Finding.set_function(Function);
  Finding.set_message("the object differs with and without debug info, "
                      "although the assembly does not");
  Finding.set_output_diff(diff((*Again[0].mutable_final_listings())[Function],
                               (*Again[1].mutable_final_listings())[Function]));
  for (const std::string &Other : Differing)
    if (Other != Function)
      Finding.add_affected_functions(Other);
  Found.Findings.push_back(std::move(Finding));
}

static void blameDifference(const v1::Request &Request, const Pair &Sides,
                            Runner &Runs, Outcome &Found) {
  if (differingOutputs(Sides[0].Result, Sides[1].Result).empty())
    return;
  if (!Sides[0].Result.has_object_writer())
    return blameVariance(Request, Sides[0], Sides[1], Runs, Found);

  // The objects decide that there is a difference, and assembly shows where.
  std::array Specs{outputReplayOf(Sides[0].Spec),
                   outputReplayOf(Sides[1].Spec)};
  for (v1::RunSpec &Spec : Specs)
    Spec.set_plain_assembly(true);
  std::optional<Pair> Texts = runPair(Specs, Runs, Found);
  if (!Texts)
    return;
  const auto &[Plain, Debug] = *Texts;
  if (!differingOutputs(Plain.Result, Debug.Result).empty())
    blameVariance(Request, Plain, Debug, Runs, Found);
  else if (!hasFailure(Found))
    blameObjectWriter(Sides, Runs, Found);
}

void compareTwinOutputs(const v1::Request &Request, const Run &Plain,
                        const Run &Debug, Runner &Runs, Outcome &Found,
                        v1::Report &Report) {
  const auto &Readers = Debug.Result.line_readers();
  if (Readers.empty() || differingOutputs(Plain.Result, Debug.Result).empty())
    return blameDifference(Request, {Plain, Debug}, Runs, Found);

  // The readers cut the pipeline into stretches. Each is checked with two runs
  // that both have debug info before it, and neither after it.
  auto Compare = [&](const v1::RunSpec &Without, const v1::RunSpec &With) {
    if (std::optional<Pair> Sides = runPair({Without, With}, Runs, Found))
      blameDifference(Request, *Sides, Runs, Found);
  };
  v1::RunSpec Without = outputReplayOf(Plain.Spec);
  for (const v1::Finding &Reader : Readers) {
    v1::RunSpec With = outputReplayOf(Debug.Spec);
    With.set_strip_before(Reader.execution());
    if (Reader.execution() > std::max(Without.strip_before(), 1U))
      Compare(Without, With);
    Without = With;
    Without.set_strip_before(Reader.execution() + 1);
    std::string Note = Reader.pass() +
                       " is meant to read source lines, so the "
                       "twins were compared before and after it";
    if (!is_contained(Report.notes(), Note))
      Report.add_notes(Note);
  }
  if (Without.strip_before() <= Debug.Result.executions())
    Compare(Without, outputReplayOf(Debug.Spec));
}

} // namespace passblame
