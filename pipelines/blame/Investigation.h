#ifndef PASSBLAME_PIPELINES_BLAME_INVESTIGATION_H
#define PASSBLAME_PIPELINES_BLAME_INVESTIGATION_H

#include "pipelines/blame/Runner.h"
#include "support/text/Reasons.h"

#include <algorithm>
#include <optional>

namespace passblame {

/// More would only repeat the same few passes.
inline constexpr size_t MaxFindings = 100;

/// Why a step cannot go on. Empty if it can.
using Rejection = std::optional<v1::Reason>;

inline Rejection rejectionOf(const v1::RunResult &Result) {
  return isRejected(Result) ? Rejection(Result.reason()) : std::nullopt;
}

/// What the steps of the method share while they work on one request.
struct Investigation {
  const v1::Request &Request;
  const InputFacts &Input;
  Runner &Runs;

  /// Each is confirmed.
  std::vector<v1::Finding> Findings;
  /// What could not be checked or confirmed. Any one rules out a clean verdict.
  std::vector<v1::Reason> Doubts;
  /// All of the answer but its verdict and its findings.
  v1::Report Report;
  /// The content of Report.output.
  std::string Output;
  /// The twins with less work, if they have shown the variances.
  std::vector<v1::RunSpec::Variant> Shortcuts;

  bool makesCheck(v1::Check Check) const {
    return std::ranges::count(Request.checks(), Check) && Runs.supports(Check);
  }

  /// Whether to make the reruns that guard against chance, and those that add
  /// detail. A client that looks for a known failure does without them.
  bool isThorough() const { return !Request.hasty(); }

  /// Whether there is a finding other than a debug variance.
  bool hasFailure() const {
    return std::ranges::any_of(Findings, [](const v1::Finding &Finding) {
      return Finding.kind() != v1::FINDING_KIND_DEBUG_VARIANCE;
    });
  }

  void addDoubt(v1::ReasonCode Code, const Facts &Known = {},
                const v1::Reason &Cause = {}) {
    Doubts.push_back(makeReason(Code, Known, Cause));
  }

  void addNoteOnce(const std::string &Note) {
    if (!std::ranges::count(Report.notes(), Note))
      Report.add_notes(Note);
  }

  /// Makes the output of \p From, if it has any, that of the report.
  void takeOutput(v1::RunResult &From) {
    if (!From.has_output())
      return;
    Output = std::move(*From.mutable_output());
    Report.mutable_output()->set_size(Output.size());
  }
};

} // namespace passblame

#endif
