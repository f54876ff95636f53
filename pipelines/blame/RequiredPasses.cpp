#include "pipelines/blame/RequiredPasses.h"

#include "pipelines/blame/History.h"
#include "pipelines/blame/variance/Shortcut.h"

namespace passblame {

static bool changesOrFails(const v1::RunResult &Result, unsigned Execution) {
  auto FailsThere = [&](const v1::Failure &Failed) {
    return Failed.finding().execution() == Execution;
  };
  return std::ranges::count(Result.changes(), Execution,
                            &v1::Finding::execution) ||
         std::ranges::any_of(Result.failures(), FailsThere);
}

void unnumberRequiredPasses(Investigation &Inv, v1::Twin First) {
  std::map<v1::Twin, std::vector<v1::Finding *>> ByTwin;
  for (v1::Finding &Finding : Inv.Findings)
    if (Finding.stage() == v1::TOOL_LLC && Finding.has_opt_bisect_limit())
      ByTwin[countedIn(Finding, First)].push_back(&Finding);

  // Ask the guilty passes not to run, and see which do.
  for (const auto &[Twin, Findings] : ByTwin) {
    v1::RunSpec Spec = specForFindings(Inv, Twin, Findings);
    Spec.set_numbers_passes(true);
    Spec.mutable_inquiry()->set_list_changes(true);
    for (const v1::Finding *Finding : Findings) {
      Spec.mutable_variant()->add_skip(Finding->opt_bisect_limit());
      Spec.set_stop_at(
          std::max(Spec.stop_at(), boundaryAfter(Finding->execution())));
    }
    v1::RunResult Result = Inv.Runs.run(Spec);
    for (v1::Finding *Finding : Findings)
      if (changesOrFails(Result, Finding->execution())) {
        Finding->clear_opt_bisect_limit();
        Finding->clear_bisect_offset();
      }
  }
}

} // namespace passblame
