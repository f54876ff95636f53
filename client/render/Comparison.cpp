#include "client/render/Comparison.h"

#include "pipelines/blame/Symptom.h"
#include "support/Findings.h"
#include "support/text/Strings.h"

#include <algorithm>
#include <fmt/format.h>

namespace passblame {

static bool isSameBug(const v1::Finding &A, const v1::Finding &B) {
  return isSameBug(Symptom(A), Symptom(B), Across::Versions);
}

/// A run does not get past most failures, and one finding hides the others of
/// its function.
static bool mayHide(const v1::Finding &Found, const v1::Finding &Wanted) {
  if (isFromListener(Found) || isFromListener(Wanted))
    return false;
  bool EndsRun = Found.kind() != v1::FINDING_KIND_DEBUG_VARIANCE &&
                 Found.kind() != v1::FINDING_KIND_MACHINE_VERIFIER;
  return EndsRun || Found.function() == Wanted.function();
}

static v1::Presence presence(const v1::Finding &Wanted,
                             const v1::Report &Result) {
  auto Has = [&](auto Test) {
    return std::ranges::any_of(Result.findings(), Test);
  };
  if (Has([&](const v1::Finding &Other) { return isSameBug(Other, Wanted); }))
    return v1::PRESENCE_FOUND;
  bool IsHidden =
      Has([&](const v1::Finding &Other) { return mayHide(Other, Wanted); });
  return IsHidden || Result.incomplete() || !Result.error().empty()
             ? v1::PRESENCE_UNKNOWN
             : v1::PRESENCE_ABSENT;
}

static std::string summary(const v1::Comparison::Row &Row,
                           const std::vector<v1::Report> &Results) {
  std::vector<std::string> Found;
  for (int I = 0; I < Row.presence_size(); ++I)
    if (Row.presence(I) == v1::PRESENCE_FOUND)
      Found.push_back(Results[I].llvm());
  if (Found.size() == Results.size())
    return Found.size() == 2 ? "in both" : "in all";

  // The summary is about the last change from one LLVM to the next.
  int Since = Row.presence_size() - 1;
  while (Since > 0 && Row.presence(Since - 1) == Row.presence(Since))
    --Since;
  if (Row.presence(Since) == v1::PRESENCE_UNKNOWN ||
      Row.presence(Since - 1) == v1::PRESENCE_UNKNOWN)
    return fmt::format("seen in {}", fmt::join(Found, ", "));
  return (Row.presence(Since) == v1::PRESENCE_FOUND ? "new in " : "fixed in ") +
         Results[Since].llvm();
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
      v1::Comparison::Row &Row = *Compared.add_rows();
      *Row.mutable_finding() = Finding;
      for (const v1::Report &Other : Results)
        Row.add_presence(presence(Finding, Other));
      Row.set_summary(summary(Row, Results));
    }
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
