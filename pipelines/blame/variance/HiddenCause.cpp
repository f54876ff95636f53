#include "pipelines/blame/variance/HiddenCause.h"

#include "pipelines/blame/variance/RootDifferences.h"

#include <numeric>

namespace passblame {

static uint64_t finalOf(const v1::RunResult &Run, const std::string &Function) {
  auto Found = Run.finals().find(Function);
  return Found == Run.finals().end() ? 0 : Found->second;
}

std::optional<bool> HiddenCauses::agreesWithout(const std::string &Function,
                                                unsigned From) {
  constexpr size_t MaxRuns = 48;
  if (!Results.contains(From)) {
    if (Results.size() == MaxRuns)
      return std::nullopt;
    v1::RunSpec Spec = outputReplayOf(Debug.Spec);
    Spec.set_strip_before(From);
    Results[From] = Runs.run(Spec);
  }
  if (Results[From].finals().empty())
    return std::nullopt;
  return finalOf(Results[From], Function) == finalOf(Plain.Result, Function);
}

std::optional<unsigned> HiddenCauses::find(const std::string &Function,
                                           unsigned Shown) {
  // Machine code keeps traces of debug info that cannot be removed, such as
  // CFI.
  unsigned Agrees = std::max(Plain.Spec.strip_before(), 1U);
  unsigned Differs = std::min(Shown, Debug.Result.optimizer_executions());
  if (Differs <= Agrees || agreesWithout(Function, Differs) != false ||
      agreesWithout(Function, Agrees) != true)
    return std::nullopt;
  while (Differs - Agrees > 1) {
    unsigned Middle = std::midpoint(Agrees, Differs);
    std::optional<bool> Same = agreesWithout(Function, Middle);
    if (!Same)
      return std::nullopt;
    (*Same ? Agrees : Differs) = Middle;
  }
  return Agrees;
}

} // namespace passblame
