#include "pipelines/blame/Verdict.h"

#include "support/Findings.h"

#include <fmt/format.h>
#include <span>

namespace passblame {

static void listFindings(Investigation &Inv) {
  std::vector<v1::Finding> &Findings = Inv.Findings;
  std::ranges::sort(Findings, {}, [](const v1::Finding &Finding) {
    return std::tuple(Finding.execution(), Finding.function(),
                      Finding.message());
  });
  if (Findings.size() > MaxFindings) {
    Findings.resize(MaxFindings);
    Inv.Report.set_incomplete(true);
    Inv.Report.add_notes(
        fmt::format("only {} findings are listed", MaxFindings));
  }
  for (v1::Finding &Finding : Findings) {
    numberForCommand(Finding, Inv.Request);
    *Inv.Report.add_findings() = Finding;
  }
}

void giveVerdict(Investigation &Inv, const Rejection &Rejected) {
  v1::Report &Report = Inv.Report;
  if (Rejected && Inv.Findings.empty())
    return setReason(Report, *Rejected);
  // What stops a later check takes nothing from the findings so far.
  if (Rejected)
    Inv.Doubts.push_back(*Rejected);

  listFindings(Inv);
  if (!Inv.Findings.empty())
    Report.set_verdict(v1::VERDICT_FINDING);
  else if (!Inv.Doubts.empty())
    setReason(Report, Inv.Doubts.front());
  else
    Report.set_verdict(v1::VERDICT_CLEAN);

  constexpr size_t MaxDoubts = 10;
  size_t Listed = std::min(Inv.Doubts.size(), MaxDoubts);
  for (const v1::Reason &Doubt : std::span(Inv.Doubts).first(Listed)) {
    Report.set_incomplete(true);
    if (std::string Note = describe(Doubt); Note != Report.error())
      Inv.addNoteOnce(Note);
  }
}

bool isReusable(const Investigation &Inv) {
  auto MayNotRepeat = [](const v1::Finding &Finding) {
    return hitsLimit(Finding) ||
           Finding.kind() == v1::FINDING_KIND_NONDETERMINISM;
  };
  return Inv.Report.verdict() != v1::VERDICT_INCONCLUSIVE &&
         Inv.Doubts.empty() && std::ranges::none_of(Inv.Findings, MayNotRepeat);
}

} // namespace passblame
