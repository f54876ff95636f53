#ifndef PASSBLAME_SUPPORT_FINDINGS_H
#define PASSBLAME_SUPPORT_FINDINGS_H

#include "proto/sweep.pb.h"

#include <algorithm>
#include <optional>
#include <vector>

namespace passblame {

/// Returns the pass's command-line name, or its label if it has none.
inline const std::string &passName(const auto &FindingOrPass) {
  return FindingOrPass.pass().empty() ? FindingOrPass.pass_label()
                                      : FindingOrPass.pass();
}

inline bool hitsLimit(const v1::Finding &Finding) {
  return Finding.kind() == v1::FINDING_KIND_HANG ||
         Finding.kind() == v1::FINDING_KIND_OUT_OF_MEMORY;
}

/// Whether a stock tool that checks for \p Finding ends there.
inline bool stopsCompiler(const v1::Finding &Finding) {
  return hitsLimit(Finding) || Finding.kind() == v1::FINDING_KIND_CRASH ||
         Finding.kind() == v1::FINDING_KIND_VERIFIER ||
         Finding.kind() == v1::FINDING_KIND_MACHINE_VERIFIER;
}

/// Whether one of the checks in Checks.def has made \p Finding. Such a finding
/// hides no other, is one for all functions, and has no stock reproducer.
inline bool isFromListener(const v1::Finding &Finding) {
  switch (Finding.kind()) {
  case v1::FINDING_KIND_UNSPECIFIED:
  case v1::FINDING_KIND_VERIFIER:
  case v1::FINDING_KIND_MACHINE_VERIFIER:
  case v1::FINDING_KIND_CRASH:
  case v1::FINDING_KIND_HANG:
  case v1::FINDING_KIND_OUT_OF_MEMORY:
  case v1::FINDING_KIND_DEBUG_VARIANCE:
  case v1::FINDING_KIND_NONDETERMINISM:
  case v1::FINDING_KIND_MISCOMPILE:
  case v1::FINDING_KIND_REGRESSION:
    return false;
  default:
    return true;
  }
}

inline bool isRegression(const v1::Finding &Finding) {
  return Finding.kind() == v1::FINDING_KIND_REGRESSION;
}

/// Whether only the user's own test tells that \p Finding is wrong code.
inline bool isFromTest(const v1::Finding &Finding) {
  return Finding.kind() == v1::FINDING_KIND_MISCOMPILE &&
         !Finding.has_counterexample();
}

/// A reduction tries thousands of modules. A test of the user's cannot judge
/// those, and a run without an end takes too long.
inline bool canBeReduced(const v1::Finding &Finding) {
  const v1::MetricGap &Gap = Finding.regression();
  return !isFromTest(Finding) && Gap.metric() != v1::METRIC_TEST &&
         !Gap.is_endless();
}

/// Whether \p Finding is about the change that `judge` was given, and no pass.
inline bool isFromEdit(const v1::Finding &Finding) {
  return Finding.has_counterexample() && !Finding.stage();
}

/// Whether `passblame repro` takes \p Finding.
inline bool hasReproducer(const v1::Finding &Finding) {
  bool HasModule = Finding.compiler().empty() || Finding.compiler() == "clang";
  return !isFromListener(Finding) && !isFromEdit(Finding) &&
         (!isRegression(Finding) || HasModule);
}

/// A run counts -opt-bisect-limit through both stages, as clang does. Unless
/// \p Request replays clang pass for pass, this converts the limit to the one
/// that opt or llc needs on its own.
inline void numberForCommand(v1::Finding &Finding, const v1::Request &Request) {
  if (!Finding.has_opt_bisect_limit() ||
      (Request.has_origin() && Request.origin().difference().empty()))
    return;
  Finding.set_opt_bisect_limit(Finding.opt_bisect_limit() -
                               Finding.bisect_offset());
  Finding.clear_bisect_offset();
}

/// Makes \p Finding small enough for a list.
inline void clearWholeDiffs(v1::Finding &Finding) {
  Finding.clear_whole_diff();
  Finding.clear_whole_output_diff();
}

/// Returns the files that \p Request needs besides its own module.
inline std::vector<v1::File> furtherFiles(const v1::Request &Request) {
  std::vector<v1::File> Files(Request.side_files().begin(),
                              Request.side_files().end());
  if (Request.has_baseline()) {
    const v1::Request &Other = Request.baseline().request();
    Files.push_back(Other.module());
    Files.insert(Files.end(), Other.side_files().begin(),
                 Other.side_files().end());
  }
  return Files;
}

/// Whether \p Request has an option such as -mcpu=native.
inline bool namesHostCpu(const v1::Request &Request) {
  return std::ranges::any_of(Request.arguments(), [](const std::string &Word) {
    return Word.ends_with("native");
  });
}

/// Whether \p Toolchain names a compiler of a client's own, by its path.
inline bool isOwnCompiler(const std::string &Toolchain) {
  return Toolchain.starts_with('/');
}

/// The module of a crate has a name such as "crate zip (src/lib.rs)".
inline constexpr const char *CratePrefix = "crate ";

/// Returns the form of the module, with or without debug info, whose pass
/// executions the finding counts.
inline v1::Twin twinOf(const v1::Finding &Finding, const v1::Report &Report) {
  if (Finding.twin() != v1::TWIN_BOTH)
    return Finding.twin();
  return Finding.kind() == v1::FINDING_KIND_DEBUG_VARIANCE ||
                 Report.debug_info() == v1::DEBUG_INFO_ORIGINAL
             ? v1::TWIN_DEBUG
             : v1::TWIN_PLAIN;
}

/// Whether a sweep skips an input that is refused for this reason.
inline bool hasNothingToCheck(const v1::Reason &Why) {
  return Why.code() == v1::REASON_ONLY_SUMMARY ||
         Why.code() == v1::REASON_EMPTY_BITCODE ||
         Why.code() == v1::REASON_COMPILER_RUNS_NO_PASS;
}

/// Returns the shard to which a request or a report is limited, if any.
inline std::optional<uint32_t> shardOf(const auto &Message) {
  return Message.has_shard() ? std::optional(Message.shard()) : std::nullopt;
}

/// Whether \p Build has succeeded, and all of its steps are known.
inline bool isWhole(const v1::Build &Build) {
  return Build.exit_status() == 0 && !Build.has_lost_steps();
}

/// The largest size of SweepReport.regressions.
inline constexpr int MaxRegressions = 1000;

/// Whether a group is new or has spread since the baseline, and is not known.
inline bool failsGate(const v1::Group &Group) {
  return !Group.known() && (Group.change() == v1::CHANGE_NEW ||
                            Group.change() == v1::CHANGE_SPREAD);
}

} // namespace passblame

#endif
