#ifndef PASSBLAME_SUPPORT_FINDINGS_H
#define PASSBLAME_SUPPORT_FINDINGS_H

#include "proto/sweep.pb.h"

namespace passblame {

/// The command-line name, or the label of a pass that has none.
inline const std::string &passName(const v1::Finding &Finding) {
  return Finding.pass().empty() ? Finding.pass_label() : Finding.pass();
}

inline bool hitsLimit(const v1::Finding &Finding) {
  return Finding.kind() == v1::FINDING_KIND_HANG ||
         Finding.kind() == v1::FINDING_KIND_OUT_OF_MEMORY;
}

/// A run counts -opt-bisect-limit through both stages, as clang does. Unless
/// \p Request replays clang pass for pass, this makes it the number of the
/// stage's tool.
inline void numberForCommand(v1::Finding &Finding, const v1::Request &Request) {
  if (!Finding.has_opt_bisect_limit() ||
      (Request.has_origin() && Request.origin().difference().empty()))
    return;
  Finding.set_opt_bisect_limit(Finding.opt_bisect_limit() -
                               Finding.bisect_offset());
  Finding.clear_bisect_offset();
}

/// The size of SweepReport.regressions.
inline constexpr int MaxRegressions = 1000;

/// In a sweep: the baseline gives no reason to put up with the group.
inline bool isRegression(const v1::Group &Group) {
  return Group.change() == v1::CHANGE_NEW ||
         Group.change() == v1::CHANGE_SPREAD;
}

} // namespace passblame

#endif
