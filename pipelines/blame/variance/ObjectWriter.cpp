#include "pipelines/blame/variance/ObjectWriter.h"

namespace passblame {

void blameObjectWriter(Investigation &Inv, const RunPair &Objects) {
  Names Differing = differingOutputs(Objects);
  // Code that moves takes all that follows with it, so the first one counts.
  const auto &Exact = Objects[0].Result.exact_parts();
  auto First = std::ranges::find_if(Exact, [&](const std::string &Function) {
    return Differing.contains(Function);
  });
  if (First == Exact.end())
    return;
  const std::string &Function = *First;

  RunPair Again;
  for (int Side : {0, 1}) {
    v1::RunSpec Spec = outputReplayOf(Objects[Side].Spec);
    Spec.set_numbers_passes(true);
    Spec.mutable_record()->add_output_listings(Function);
    Again[Side] = {Spec, Inv.Runs.runFresh(Spec)};
    if (!differingOutputs(Again[Side].Result, Objects[Side].Result).empty())
      return Inv.addDoubt(v1::REASON_OBJECTS_ARE_UNSTABLE);
  }

  v1::Finding Finding = Again[1].Result.object_writer();
  Finding.set_kind(v1::FINDING_KIND_DEBUG_VARIANCE);
  Finding.set_twin(v1::TWIN_BOTH);
  Finding.mutable_history()->set_twin(v1::TWIN_DEBUG);
  Finding.set_function(Function);
  Finding.set_message("the object differs with and without debug info, "
                      "although the assembly does not");
  Finding.set_output_diff(diffOutputs(Again, Function));
  for (const std::string &Other : Differing)
    if (Other != Function)
      Finding.add_affected_functions(Other);
  Inv.Findings.push_back(std::move(Finding));
}

} // namespace passblame
