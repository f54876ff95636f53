#include "pipelines/blame/variance/Nondeterminism.h"

#include "pipelines/blame/variance/DifferenceFindings.h"

namespace passblame {

void blameNondeterminism(Investigation &Inv, const Run &First,
                         const Run &Traced, Names &Differing) {
  // One rerun that agrees proves little, so make more where they are cheap.
  constexpr unsigned SmallRun = 20'000;
  int Reruns = First.Result.executions() < SmallRun ? 4 : 1;
  for (; Reruns > 0 && !Differing.empty(); --Reruns) {
    Run Fresh{Traced.Spec, Inv.Runs.runFresh(Traced.Spec)};
    if (!hasOutput(Fresh.Result)) {
      Inv.addDoubt(v1::REASON_RERUN_ENDS_EARLY, {}, Fresh.Result.reason());
      Differing.clear();
      return;
    }
    Names Unstable = differingOutputs(Traced.Result, Fresh.Result);
    if (Unstable.empty())
      continue;
    blameDifferences(Inv, {Traced, std::move(Fresh)}, Unstable);
    for (const std::string &Function : Unstable)
      Differing.erase(Function);
  }

  for (const std::string &Function :
       differingOutputs(First.Result, Traced.Result))
    if (Differing.erase(Function))
      Inv.addDoubt(v1::REASON_OUTPUT_IS_UNSTABLE, {{"function", Function}});
}

} // namespace passblame
