#include "pipelines/blame/History.h"

#include "support/Findings.h"

namespace passblame {

/// Keeps the steps of \p All at which something happens.
static v1::History condense(const v1::History &All, const v1::Finding &Guilty) {
  constexpr int MaxSteps = 100;
  v1::History Kept;
  Kept.set_twin(Guilty.history().twin());
  const auto &Marks = Guilty.history().steps();
  auto Mark = Marks.begin();
  bool AreApart = false;
  unsigned Quiet = 0;
  auto Keep = [&](v1::History::Step Step) {
    Step.set_quiet_before(std::exchange(Quiet, 0));
    Step.set_twins_apart(AreApart);
    *Kept.add_steps() = std::move(Step);
  };
  for (const v1::History::Step &Step : All.steps()) {
    if (Step.execution() >= Guilty.execution())
      break;
    bool WereApart = AreApart;
    for (; Mark != Marks.end() && Mark->execution() <= Step.execution(); ++Mark)
      AreApart = Mark->twins_apart();
    if (Step.changed() || AreApart != WereApart)
      Keep(Step);
    else
      ++Quiet;
  }
  v1::History::Step Last;
  Last.set_pass(passName(Guilty));
  Last.set_execution(Guilty.execution());
  AreApart = Guilty.kind() == v1::FINDING_KIND_DEBUG_VARIANCE;
  Keep(Last);

  int Excess = std::max(Kept.steps_size() - MaxSteps, 0);
  for (int I = 0; I < Excess; ++I)
    Kept.set_omitted(Kept.omitted() + Kept.steps(I).quiet_before() + 1);
  Kept.mutable_steps()->DeleteSubrange(0, Excess);
  return Kept;
}

v1::Twin countedIn(const v1::Finding &Finding, v1::Twin First) {
  if (Finding.has_history())
    return Finding.history().twin();
  return Finding.twin() == v1::TWIN_BOTH ? First : Finding.twin();
}

void addHistories(std::vector<v1::Finding> &Findings, v1::Twin First,
                  Runner &Runs) {
  std::map<v1::Twin, std::vector<v1::Finding *>> ByTwin;
  for (v1::Finding &Each : Findings) {
    v1::Twin Twin = countedIn(Each, First);
    Each.mutable_history()->set_twin(Twin);
    ByTwin[Twin].push_back(&Each);
  }
  for (const auto &[Twin, Its] : ByTwin) {
    v1::RunSpec Spec;
    Spec.set_twin(Twin);
    Spec.set_plain_assembly(Twin != v1::TWIN_AS_GIVEN);
    for (const v1::Finding *Each : Its) {
      Spec.add_chronicle(Each->function());
      // The last of the guilty passes does not run, as it may never end.
      Spec.set_stop_at(
          std::max(Spec.stop_at(), 2 * std::max(Each->execution(), 1U) - 2));
    }
    v1::RunResult Result = Runs.run(Spec);
    for (v1::Finding *Each : Its)
      if (Result.histories().contains(Each->function()))
        *Each->mutable_history() =
            condense(Result.histories().at(Each->function()), *Each);
      else
        Each->clear_history();
  }
}

} // namespace passblame
