#include "pipelines/blame/Inquiry.h"

#include "pipelines/blame/checks/ProgramBisection.h"

namespace passblame {

void answerInquiry(Investigation &Inv) {
  const v1::Inquiry &Asked = Inv.Request.inquiry();
  if (Asked.run_program()) {
    if (Rejection Why = runOriginalProgram(Inv))
      return setReason(Inv.Report, *Why);
    runOptimizedProgram(Inv);
    return;
  }
  v1::RunSpec Spec = specFor(Asked.twin() ? Asked.twin() : v1::TWIN_AS_GIVEN);
  *Spec.mutable_inquiry() = Asked;
  Spec.mutable_record()->set_output(Inv.Request.keep_output() &&
                                    !Asked.has_module_before());
  Spec.set_numbers_passes(Asked.list_changes() || Asked.has_explain_change());
  v1::RunResult Result = Inv.Runs.run(Spec);

  v1::Report &Report = Inv.Report;
  if (isRejected(Result))
    return setReason(Report, Result.reason());
  if (!Result.failures().empty()) {
    const v1::Finding &Crash = Result.failures(0).finding();
    Facts Where{{"pass", Crash.pass_label()}, {"detail", Crash.message()}};
    return setReason(Report, makeReason(v1::REASON_RUN_FAILS, Where));
  }
  Report.set_executions(Result.executions());
  Report.set_last_opt_bisect_limit(Result.last_opt_bisect_limit());
  Report.mutable_passes()->Swap(Result.mutable_passes());
  Report.mutable_changes()->Swap(Result.mutable_changes());
  Inv.takeOutput(Result);
}

} // namespace passblame
