#include "pipelines/blame/variance/HiddenCause.h"

#include <numeric>

namespace passblame {

static uint64_t outputHash(const v1::RunResult &Result,
                           const std::string &Function) {
  auto Found = Result.output_hashes().find(Function);
  return Found == Result.output_hashes().end() ? 0 : Found->second;
}

HiddenCauses::Output HiddenCauses::compareStripped(const std::string &Function,
                                                   unsigned From) {
  constexpr size_t MaxRuns = 48;
  if (!Results.contains(From)) {
    if (Results.size() == MaxRuns)
      return Output::Unknown;
    v1::RunSpec Spec = outputReplayOf(Debug.Spec);
    Spec.mutable_variant()->set_strip_before(From);
    Results[From] = Runs.run(Spec);
  }
  if (!hasOutput(Results[From]))
    return Output::Unknown;
  bool IsSame =
      outputHash(Results[From], Function) == outputHash(Plain.Result, Function);
  return IsSame ? Output::Same : Output::Different;
}

std::optional<unsigned> HiddenCauses::find(const std::string &Function,
                                           unsigned Shown) {
  unsigned Agrees = std::max(Plain.Spec.variant().strip_before(), 1U);
  // Machine code keeps traces of debug info that cannot be removed, such as
  // CFI.
  unsigned Differs = std::min(Shown, Debug.Result.optimizer_executions());
  if (Differs <= Agrees ||
      compareStripped(Function, Differs) != Output::Different ||
      compareStripped(Function, Agrees) != Output::Same)
    return std::nullopt;

  while (Differs - Agrees > 1) {
    unsigned Middle = std::midpoint(Agrees, Differs);
    switch (compareStripped(Function, Middle)) {
    case Output::Same:
      Agrees = Middle;
      break;
    case Output::Different:
      Differs = Middle;
      break;
    case Output::Unknown:
      return std::nullopt;
    }
  }
  return Agrees;
}

} // namespace passblame
