// Finds the passes that change what the code does. The engine's evaluator
// judges each change of a function. If there is a `main`, it also runs the
// program.

#include "support/text/WrongCode.h"
#include "pipelines/blame/checks/Checks.h"
#include "pipelines/blame/checks/ProgramBisection.h"
#include "support/text/EnumNames.h"

namespace passblame {

/// Adds those of \p Found that a second run shows too, each with its diff.
static void confirm(Investigation &Inv, std::vector<v1::Finding> Found) {
  v1::RunSpec Spec = specFor(v1::TWIN_AS_GIVEN);
  Spec.mutable_record()->set_diffs(true);
  Spec.set_numbers_passes(true);
  for (const v1::Finding &Each : Found) {
    *Spec.add_focus()->mutable_finding() = Each;
    Spec.set_stop_at(std::max(Spec.stop_at(), boundaryAfter(Each.execution())));
  }
  v1::RunResult Again = Inv.Runs.run(Spec);
  for (v1::Finding &Each : Found) {
    auto Change =
        std::ranges::find_if(Again.changes(), [&](const v1::Finding &Other) {
          return Other.execution() == Each.execution() &&
                 Other.function() == Each.function() &&
                 Other.pass_label() == Each.pass_label();
        });
    if (Change == Again.changes().end()) {
      Inv.addDoubt(v1::REASON_DIFFERENCE_DID_NOT_REPEAT,
                   {{"function", Each.function()}});
      continue;
    }
    Each.MergeFrom(*Change);
    Each.set_message(describe(Each.counterexample(), Each.function()));
    if (Inv.Request.has_edit()) {
      Each.clear_stage();
      Each.clear_execution();
      Each.clear_occurrence();
    }
    Inv.Findings.push_back(std::move(Each));
  }
}

Rejection checkWrongCode(Investigation &Inv) {
  std::string Check = spell(v1::CHECK_WRONG_CODE);
  if (Inv.Input.IsMachineIR)
    return makeReason(
        v1::REASON_CHECK_NEEDS_IR,
        {{"check", Check}, {"file", Inv.Request.module().name()}});
  if (!Inv.Request.has_edit())
    if (Rejection Why = runOriginalProgram(Inv))
      return Why;

  v1::RunSpec Spec = specFor(v1::TWIN_AS_GIVEN);
  Spec.set_check(v1::CHECK_WRONG_CODE);
  v1::RunResult Result = Inv.Runs.run(Spec);
  if (Inv.Request.has_edit() && isRejected(Result))
    return Result.reason();
  std::vector<v1::Finding> Found(Result.findings().begin(),
                                 Result.findings().end());
  if (!Result.failures().empty())
    Inv.addDoubt(v1::REASON_CHECK_MEETS_FAILURE,
                 {{"check", Check},
                  {"pass", Result.failures(0).finding().pass_label()}});
  else if (Result.reason().code() == v1::REASON_DUMPS_NOT_JUDGED)
    Inv.Doubts.push_back(Result.reason());
  else if (!Result.finished())
    Inv.addDoubt(v1::REASON_CHECK_ENDS_EARLY, {{"check", Check}},
                 Result.reason());
  else
    *Inv.Report.mutable_judged() = Result.judged();
  for (const v1::Reason &Doubt : Result.doubts())
    Inv.Doubts.push_back(Doubt);

  if (Result.finished() && runOptimizedProgram(Inv))
    if (std::optional<v1::Finding> Guilty =
            bisectProgram(Inv, Result.executions(), Found))
      Found.push_back(*Guilty);
  if (!Found.empty())
    confirm(Inv, std::move(Found));
  const v1::Judged &Judged = Inv.Report.judged();
  if (Judged.changes() && !Judged.judged() && Inv.Findings.empty())
    Inv.addDoubt(v1::REASON_NOTHING_JUDGED, {{"detail", describeGaps(Judged)}});
  else if (Inv.Report.has_judged())
    Inv.Report.add_notes(describe(Judged));
  return std::nullopt;
}

} // namespace passblame
