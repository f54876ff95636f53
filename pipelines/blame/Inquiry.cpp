#include "pipelines/blame/Inquiry.h"

#include "pipelines/linked/drivers/Rejection.h"

using namespace llvm;

namespace passblame {

void inquire(const v1::Request &Request, Runner &Runs, Conclusion &Answered) {
  const v1::Inquiry &Asked = Request.inquiry();
  v1::RunSpec Spec;
  *Spec.mutable_inquiry() = Asked;
  Spec.set_twin(Asked.twin() ? Asked.twin() : v1::TWIN_AS_GIVEN);
  Spec.set_keep_output(Request.keep_output() && !Asked.has_module_before());
  Spec.set_detailed(Asked.list_changes() || Asked.has_explain_change());
  v1::RunResult Result = Runs.run(Spec);

  v1::Report &Report = *Answered.Answer.mutable_report();
  if (Error Failed = endedEarly(Result))
    return recordRejection(std::move(Failed), Report);
  if (!Result.failures().empty()) {
    const v1::Finding &Death = Result.failures(0).finding();
    return recordRejection(inconclusive("the run ends early, in " +
                                        Death.pass_label() + ": " +
                                        Death.message()),
                           Report);
  }
  Report.set_executions(Result.executions());
  Report.set_last_opt_bisect_limit(Result.last_opt_bisect_limit());
  Report.mutable_passes()->Swap(Result.mutable_passes());
  Report.mutable_changes()->Swap(Result.mutable_changes());
  takeOutput(Result, Answered);
}

} // namespace passblame
