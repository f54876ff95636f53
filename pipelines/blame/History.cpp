#include "pipelines/blame/History.h"

#include "pipelines/blame/variance/Shortcut.h"
#include "support/Findings.h"

namespace passblame {

/// Drops the oldest steps that there is no room for.
static void shorten(v1::History &History) {
  constexpr int MaxSteps = 100;
  int Excess = std::max(History.steps_size() - MaxSteps, 0);
  for (int I = 0; I < Excess; ++I)
    History.set_omitted(History.omitted() + History.steps(I).quiet_before() +
                        1);
  History.mutable_steps()->DeleteSubrange(0, Excess);
}

/// Keeps the steps of \p All at which something happens, up to \p Guilty.
static v1::History condense(const v1::History &All, const v1::Finding &Guilty) {
  v1::History Kept;
  Kept.set_twin(Guilty.history().twin());
  unsigned Quiet = 0;
  auto Keep = [&](v1::History::Step Step, bool AreApart) {
    Step.set_quiet_before(std::exchange(Quiet, 0));
    Step.set_twins_apart(AreApart);
    *Kept.add_steps() = std::move(Step);
  };

  const auto &Marks = Guilty.history().steps();
  auto Mark = Marks.begin();
  bool AreApart = false;
  for (const v1::History::Step &Step : All.steps()) {
    if (Step.execution() >= Guilty.execution())
      break;
    bool WereApart = AreApart;
    for (; Mark != Marks.end() && Mark->execution() <= Step.execution(); ++Mark)
      AreApart = Mark->twins_apart();
    if (Step.changed() || AreApart != WereApart)
      Keep(Step, AreApart);
    else
      ++Quiet;
  }

  v1::History::Step Last;
  Last.set_pass(passName(Guilty));
  Last.set_execution(Guilty.execution());
  Keep(Last, /*AreApart=*/Guilty.kind() == v1::FINDING_KIND_DEBUG_VARIANCE);
  shorten(Kept);
  return Kept;
}

v1::Twin countedIn(const v1::Finding &Finding, v1::Twin First) {
  if (Finding.has_history())
    return Finding.history().twin();
  return Finding.twin() == v1::TWIN_BOTH ? First : Finding.twin();
}

void addHistories(Investigation &Inv, v1::Twin First) {
  std::map<v1::Twin, std::vector<v1::Finding *>> ByTwin;
  for (v1::Finding &Finding : Inv.Findings) {
    v1::Twin Twin = countedIn(Finding, First);
    Finding.mutable_history()->set_twin(Twin);
    ByTwin[Twin].push_back(&Finding);
  }

  for (const auto &[Twin, Findings] : ByTwin) {
    v1::RunSpec Spec = specForFindings(Inv, Twin, Findings);
    // A history starts in the optimiser.
    if (Spec.variant().has_start())
      Spec.mutable_variant()->mutable_start()->clear_module();
    Spec.mutable_variant()->set_writes_assembly(Twin != v1::TWIN_AS_GIVEN);
    unsigned LastGuilty = 1;
    for (const v1::Finding *Finding : Findings) {
      Spec.mutable_record()->add_histories(Finding->function());
      LastGuilty = std::max(LastGuilty, Finding->execution());
    }
    // The last of the guilty passes does not run, as it may never end.
    Spec.set_stop_at(boundaryAfter(LastGuilty - 1));

    v1::RunResult Result = Inv.Runs.run(Spec);
    for (v1::Finding *Finding : Findings) {
      auto All = Result.histories().find(Finding->function());
      if (All == Result.histories().end())
        Finding->clear_history();
      else
        *Finding->mutable_history() = condense(All->second, *Finding);
    }
  }
}

} // namespace passblame
