#include "pipelines/blame/Verdict.h"

#include "pipelines/linked/drivers/Rejection.h"
#include "support/Findings.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace passblame {

Error endedEarly(const v1::RunResult &Result) {
  if (!hasVerdict(Result))
    return Error::success();
  return make_error<Rejection>(Result.verdict(), Result.error());
}

bool hasFailure(const Outcome &Found) {
  return any_of(Found.Findings, [](const v1::Finding &Finding) {
    return Finding.kind() != v1::FINDING_KIND_DEBUG_VARIANCE;
  });
}

void takeOutput(v1::RunResult &From, Conclusion &To) {
  if (!From.has_output())
    return;
  To.Output = std::move(*From.mutable_output());
  To.Answer.mutable_report()->mutable_output()->set_size(To.Output.size());
}

void giveVerdict(Outcome Found, v1::Report &Report) {
  std::ranges::sort(Found.Findings, {}, [](const v1::Finding &Finding) {
    return std::tuple(Finding.execution(), Finding.function(),
                      Finding.message());
  });
  if (!Found.Doubts.empty() || Found.Findings.size() > MaxFindings)
    Report.set_incomplete(true);
  if (Found.Findings.size() > MaxFindings) {
    Found.Findings.resize(MaxFindings);
    Report.add_notes("only " + std::to_string(MaxFindings) +
                     " findings are listed");
  }
  Report.mutable_findings()->Assign(Found.Findings.begin(),
                                    Found.Findings.end());
  Report.set_verdict(!Found.Findings.empty() ? v1::VERDICT_FINDING
                     : Found.Doubts.empty()  ? v1::VERDICT_CLEAN
                                             : v1::VERDICT_INCONCLUSIVE);
  for (const std::string &Doubt : ArrayRef(Found.Doubts).take_front(10))
    if (Found.Findings.empty() && Report.error().empty())
      Report.set_error(Doubt);
    else if (Doubt != Report.error() && !is_contained(Report.notes(), Doubt))
      Report.add_notes(Doubt);
}

bool isReusable(const v1::Report &Report, const Outcome &Found) {
  return Report.verdict() != v1::VERDICT_INCONCLUSIVE && Found.Doubts.empty() &&
         none_of(Report.findings(), [](const v1::Finding &Finding) {
           return hitsLimit(Finding) ||
                  Finding.kind() == v1::FINDING_KIND_NONDETERMINISM;
         });
}

} // namespace passblame
