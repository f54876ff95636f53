#include "pipelines/blame/RequiredPasses.h"

#include "pipelines/blame/History.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace passblame {

/// Whether the execution changed something, or died.
static bool wasActive(const v1::RunResult &Result, unsigned Execution) {
  return is_contained(
             map_range(Result.changes(), std::mem_fn(&v1::Finding::execution)),
             Execution) ||
         any_of(Result.failures(), [&](const v1::Failure &Failed) {
           return Failed.finding().execution() == Execution;
         });
}

void unnumberRequiredPasses(std::vector<v1::Finding> &Findings, v1::Twin First,
                            Runner &Runs) {
  std::map<v1::Twin, std::vector<v1::Finding *>> ByTwin;
  for (v1::Finding &Each : Findings)
    if (Each.stage() == v1::TOOL_LLC && Each.has_opt_bisect_limit())
      ByTwin[countedIn(Each, First)].push_back(&Each);

  for (const auto &[Twin, Numbered] : ByTwin) {
    v1::RunSpec Spec;
    Spec.set_twin(Twin);
    Spec.set_detailed(true);
    Spec.mutable_inquiry()->set_list_changes(true);
    for (const v1::Finding *Each : Numbered) {
      Spec.add_skip(Each->opt_bisect_limit());
      Spec.set_stop_at(std::max(Spec.stop_at(), 2 * Each->execution()));
    }
    v1::RunResult Result = Runs.run(Spec);
    for (v1::Finding *Each : Numbered)
      if (wasActive(Result, Each->execution())) {
        Each->clear_opt_bisect_limit();
        Each->clear_bisect_offset();
      }
  }
}

} // namespace passblame
