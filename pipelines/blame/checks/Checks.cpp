#include "pipelines/blame/checks/Checks.h"

#include "pipelines/blame/Symptom.h"
#include "support/text/EnumNames.h"

namespace passblame {

Rejection runFurtherChecks(Investigation &Inv) {
  static constexpr std::pair<v1::Check, Rejection (*)(Investigation &)>
      Checks[] = {
#define CHECK(Name, Function) {v1::Name, Function},
#include "pipelines/blame/checks/Checks.def"
#undef CHECK
      };

  // The findings of these checks do not stop the next of them.
  bool HasFailure = Inv.hasFailure();
  for (auto [Check, Function] : Checks) {
    if (!Inv.makesCheck(Check))
      continue;
    if (HasFailure) {
      Inv.Report.add_notes(spell(Check) +
                           " was not checked, because a pass fails");
      Inv.Report.set_incomplete(true);
    } else if (Rejection Why = Function(Inv)) {
      return Why;
    }
  }
  return std::nullopt;
}

void findWithListener(Investigation &Inv, v1::Check Check, v1::Twin Twin) {
  v1::RunSpec Spec = specFor(Twin);
  Spec.set_check(Check);
  Spec.mutable_verify()->set_ir(true);
  v1::RunResult First = Inv.Runs.run(Spec);
  if (!First.failures().empty())
    return Inv.addDoubt(v1::REASON_CHECK_MEETS_FAILURE,
                        {{"check", spell(Check)},
                         {"pass", First.failures(0).finding().pass_label()}});
  if (!First.finished())
    return Inv.addDoubt(v1::REASON_CHECK_ENDS_EARLY, {{"check", spell(Check)}},
                        First.reason());
  if (First.findings().empty())
    return;

  Spec.clear_verify();
  Spec.set_numbers_passes(true);
  for (const v1::Finding &Seen : First.findings())
    *Spec.add_focus()->mutable_finding() = Seen;
  v1::RunResult Second = Inv.Runs.run(Spec);
  for (const v1::Finding &Seen : First.findings()) {
    auto Again =
        std::ranges::find_if(Second.findings(), [&](const v1::Finding &Other) {
          return Other.execution() == Seen.execution() &&
                 Symptom(Other).Summary == Symptom(Seen).Summary;
        });
    if (Again == Second.findings().end())
      Inv.addDoubt(v1::REASON_LOSS_DID_NOT_REPEAT,
                   {{"pass", Seen.pass_label()}});
    else
      Inv.Findings.push_back(*Again);
  }
}

} // namespace passblame
