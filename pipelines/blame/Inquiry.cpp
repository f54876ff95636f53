#include "pipelines/blame/Inquiry.h"

#include "pipelines/blame/checks/ProgramBisection.h"

namespace passblame {

/// A failure is a part of the answer, as a pass may hang in only one LLVM.
static void answerMeasuring(Investigation &Inv, v1::RunResult Result) {
  v1::Measurement &Taken = *Result.mutable_measurement();
  if (!Result.failures().empty())
    *Taken.mutable_failure() = Result.failures(0).finding();
  Taken.set_output(std::move(*Result.mutable_output()));
  Inv.Report.set_executions(Result.executions());
  Inv.Output = Taken.SerializeAsString();
  Inv.Report.mutable_output()->set_size(Inv.Output.size());
}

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
  Spec.set_numbers_passes(Asked.list_changes() || Asked.has_explain_change() ||
                          Asked.has_measure());
  if (!Asked.measure().function().empty())
    Spec.mutable_variant()->add_functions(Asked.measure().function());
  v1::RunResult Result = Inv.Runs.run(Spec);

  v1::Report &Report = Inv.Report;
  if (isRejected(Result))
    return setReason(Report, Result.reason());
  if (Asked.has_measure())
    return answerMeasuring(Inv, std::move(Result));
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
