#include "client/render/Comparison.h"

#include "pipelines/blame/Presence.h"
#include "pipelines/blame/Symptom.h"
#include "support/Findings.h"
#include "support/text/Strings.h"

#include <algorithm>

namespace passblame {

static bool isSameBug(const v1::Finding &A, const v1::Finding &B) {
  return isSameBug(Symptom(A), Symptom(B), Across::Versions);
}

v1::Comparison compare(const std::vector<v1::Report> &Results) {
  v1::Comparison Compared;
  Compared.mutable_results()->Assign(Results.begin(), Results.end());
  // Of these verdicts, the last one that any report has wins.
  for (v1::Verdict Verdict :
       {v1::VERDICT_CLEAN, v1::VERDICT_INCONCLUSIVE, v1::VERDICT_INVALID_INPUT,
        v1::VERDICT_USAGE_ERROR, v1::VERDICT_FINDING})
    if (std::ranges::count(Results, Verdict, &v1::Report::verdict))
      Compared.set_verdict(Verdict);

  for (auto Result = Results.rbegin(); Result != Results.rend(); ++Result)
    for (const v1::Finding &Finding : Result->findings()) {
      if (std::ranges::any_of(Compared.rows(), [&](const auto &Row) {
            return isSameBug(Row.finding(), Finding);
          }))
        continue;
      *Compared.add_rows() = follow(Finding, Results, /*InAnyFunction=*/false);
    }
  return Compared;
}

v1::Comparison compareFor(const v1::Finding &Wanted,
                          const std::vector<v1::Report> &Results,
                          bool InAnyFunction) {
  v1::Comparison Compared;
  Compared.mutable_results()->Assign(Results.begin(), Results.end());
  const auto &Presence =
      (*Compared.add_rows() = follow(Wanted, Results, InAnyFunction))
          .presence();
  if (std::ranges::count(Presence, v1::PRESENCE_FOUND))
    Compared.set_verdict(v1::VERDICT_FINDING);
  else if (std::ranges::count(Presence, v1::PRESENCE_UNKNOWN))
    Compared.set_verdict(v1::VERDICT_INCONCLUSIVE);
  else
    Compared.set_verdict(v1::VERDICT_CLEAN);
  return Compared;
}

v1::Report mergeReports(const std::vector<v1::Report> &Parts, bool AreCrates) {
  v1::Report Whole = Parts[0];
  Whole.set_verdict(compare(Parts).verdict());
  Whole.set_path(
      AreCrates ? "the build of " + count(Parts.size(), "crate", "crates")
                : "the link of " + count(Parts.size(), "module", "modules"));
  Whole.clear_job_id();
  Whole.clear_findings();
  Whole.clear_notes();
  Whole.clear_error();
  Whole.clear_reason();
  Whole.clear_executions();
  for (const v1::Report &Each : Parts) {
    Whole.set_executions(Whole.executions() + Each.executions());
    Whole.set_cached(Whole.cached() && Each.cached());
    if (Each.incomplete() || !Each.error().empty())
      Whole.set_incomplete(true);
    for (const v1::Finding &Finding : Each.findings()) {
      Whole.add_findings()->CopyFrom(Finding);
      Whole.mutable_findings()->rbegin()->set_path(Each.path());
      if (!AreCrates)
        Whole.add_notes(Finding.id() + " is in the backend of " + Each.path());
    }
    for (const std::string &Note : Each.notes())
      Whole.add_notes(Each.path() + ": " + Note);
    if (Each.verdict() == Whole.verdict() && Whole.error().empty()) {
      Whole.set_error(Each.error());
      if (Each.has_reason())
        *Whole.mutable_reason() = Each.reason();
    }
    if (!Each.error().empty())
      Whole.add_notes(
          Each.path() + " was not checked" +
          (Each.error() == Whole.error() ? "" : ": " + Each.error()));
  }
  return Whole;
}

} // namespace passblame
