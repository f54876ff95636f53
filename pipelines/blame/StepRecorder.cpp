#include "pipelines/blame/StepRecorder.h"

namespace passblame {

v1::ListedPass passAt(const v1::Finding &Site) {
  v1::ListedPass Pass;
  Pass.set_pass(Site.pass());
  Pass.set_pass_label(Site.pass_label());
  Pass.set_stage(Site.stage());
  return Pass;
}

v1::Measurement::Step &StepRecorder::add(const v1::Finding &Site,
                                         bool IsOnLoop) {
  auto [Known, IsNew] =
      Passes.try_emplace({Site.stage(), Site.pass_label()}, Passes.size());
  if (IsNew)
    *Into.add_passes() = passAt(Site);
  v1::Measurement::Step &Step = *Into.add_steps();
  Step.set_pass(Known->second);
  Step.set_number(Site.opt_bisect_limit());
  Step.set_execution(Site.execution());
  Step.set_is_on_loop(IsOnLoop);
  return Step;
}

uint32_t StepRecorder::indexOf(const std::string &Function) {
  auto [Known, IsNew] = Functions.try_emplace(Function, Functions.size());
  if (IsNew)
    Into.add_functions(Function);
  return Known->second;
}

void StepRecorder::setSize(v1::Measurement::Step *Step,
                           const std::string &Function, uint32_t Size) {
  if (std::exchange(Sizes[Function], Size) == Size)
    return;
  if (Step)
    (*Step->mutable_sizes())[indexOf(Function)] = Size;
  else
    (*Into.mutable_first_sizes())[Function] = Size;
}

} // namespace passblame
