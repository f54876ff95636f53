#include "pipelines/blame/failures/WrongTarget.h"

namespace passblame {

static bool crashes(const v1::RunResult &Result) {
  return !Result.failures().empty() &&
         Result.failures(0).finding().kind() == v1::FINDING_KIND_CRASH;
}

Rejection checkTargetFits(Investigation &Inv, const Run &First) {
  if (!crashes(First.Result))
    return std::nullopt;
  const std::string &Message = First.Result.failures(0).finding().message();

  if (Inv.Input.HasUnknownCpu) {
    v1::RunSpec WithoutCpus = First.Spec;
    WithoutCpus.mutable_variant()->set_without_unknown_cpus(true);
    if (!crashes(Inv.Runs.run(WithoutCpus)))
      return makeReason(v1::REASON_CPU_OF_OTHER_TARGET, {{"detail", Message}});
  }

  // LLVM sets a target up for a function's CPU and features when the first pass
  // asks about it. If that alone crashes in the same way, the pass is innocent.
  v1::RunSpec OnlySetUp = specFor(v1::TWIN_AS_GIVEN);
  OnlySetUp.mutable_variant()->set_only_subtargets(true);
  Rejection Why = rejectionOf(Inv.Runs.run(OnlySetUp));
  if (Why && factOf(*Why, "detail").find(Message) != std::string::npos)
    return Why;
  return std::nullopt;
}

} // namespace passblame
