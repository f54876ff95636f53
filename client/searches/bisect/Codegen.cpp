#include "client/searches/bisect/Codegen.h"

#include "client/base/Files.h"
#include "support/Findings.h"

#include <algorithm>
#include <fmt/format.h>

namespace passblame {

/// The DAG combiner runs even at -O0.
static constexpr const char *NoCombiner = "-combiner-disabled";

/// Whether \p Changed passes the test that \p Failing fails. A test that cannot
/// run, or that gives up, proves nothing and so counts as not passing.
static absl::StatusOr<bool> passesInstead(TestRunner &Runner,
                                          const v1::Request &Changed,
                                          const v1::Request &Failing,
                                          unsigned Limit) {
  absl::StatusOr<Outcome> Result = Runner.test(Changed, Limit);
  if (absl::IsUnknown(Result.status()))
    return false;
  RETURN_IF_ERROR(Result.status());
  if (*Result != Outcome::Good)
    return false;
  RETURN_IF_ERROR(Runner.confirm(Changed, Limit, Failing, Limit));
  return true;
}

static bool isSelection(const v1::Finding &Change) {
  return Change.pass().ends_with("-isel") && Change.pass() != "finalize-isel";
}

absl::StatusOr<std::optional<v1::Report>>
blameInstructionSelection(TestRunner &Runner, const v1::Request &Request,
                          unsigned Limit, const std::string &Function) {
  if (Request.tool() == v1::TOOL_OPT && !Request.codegen())
    return std::nullopt;
  v1::Request Uncombined = withLlvmOption(Request, NoCombiner);
  ASSIGN_OR_RETURN(bool Passes,
                   passesInstead(Runner, Uncombined, Request, Limit));
  if (!Passes)
    return std::nullopt;

  ASSIGN_OR_RETURN(v1::Report Report,
                   Runner.listChanges(limitedTo(Request, Limit)));
  std::vector<v1::Finding> Selections;
  std::ranges::copy_if(Report.changes(), std::back_inserter(Selections),
                       isSelection);
  if (Selections.empty())
    return std::nullopt;
  auto Own = std::ranges::find(Selections, Function, &v1::Finding::function);
  v1::Finding &Finding = *Report.add_findings() =
      Own == Selections.end() ? Selections[0] : *Own;
  if (Own == Selections.end() && Selections.size() > 1) {
    Finding.clear_function();
    Finding.clear_execution();
  }
  Finding.clear_opt_bisect_limit();
  Finding.clear_bisect_offset();
  Finding.set_kind(v1::FINDING_KIND_MISCOMPILE);
  Finding.set_message(escapeIfBinary(fmt::format(
      "`{}` fails with all of the code generator's optional passes skipped, "
      "and passes with {}, which turns off this pass's optimisations",
      Runner.command(), NoCombiner)));
  Report.clear_changes();
  return Report;
}

absl::StatusOr<bool> passesUnoptimized(TestRunner &Runner,
                                       const v1::Request &Request,
                                       unsigned Limit) {
  v1::Request Plain = Request;
  Plain.set_codegen_level(0);
  ASSIGN_OR_RETURN(bool Passes, passesInstead(Runner, Plain, Request, Limit));
  if (Passes)
    return true;
  Plain.add_arguments(NoCombiner);
  return passesInstead(Runner, Plain, Request, Limit);
}

absl::StatusOr<bool> passesWithoutAssumptions(TestRunner &Runner,
                                              const v1::Request &Request,
                                              unsigned Limit) {
  if (Request.tool() == v1::TOOL_LLC)
    return false;
  v1::Request WithoutAssumptions = Request;
  WithoutAssumptions.mutable_inquiry()->set_without_assumptions(true);
  return passesInstead(Runner, WithoutAssumptions, Request, Limit);
}

absl::StatusOr<std::vector<std::string>>
remainingPasses(TestRunner &Runner, const v1::Request &Request) {
  ASSIGN_OR_RETURN(v1::Report Listed,
                   Runner.listChanges(limitedTo(Request, 0)));
  std::vector<std::string> Names;
  for (const v1::Finding &Change : Listed.changes())
    if (!passName(Change).empty() &&
        !std::ranges::count(Names, passName(Change)))
      Names.push_back(passName(Change));
  return Names;
}

} // namespace passblame
