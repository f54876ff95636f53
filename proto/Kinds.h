#ifndef PASSBLAME_PROTO_KINDS_H
#define PASSBLAME_PROTO_KINDS_H

#include "proto/report.pb.h"

namespace passblame {

/// The command-line name, or the label of a pass that has none.
inline const std::string &passName(const v1::Finding &Finding) {
  return Finding.pass().empty() ? Finding.pass_label() : Finding.pass();
}

inline bool hitsLimit(const v1::Finding &Finding) {
  return Finding.kind() == v1::FINDING_KIND_HANG ||
         Finding.kind() == v1::FINDING_KIND_OUT_OF_MEMORY;
}

/// For comparing findings. A pass that loops while it allocates may meet either
/// limit first, so both count as a hang.
inline v1::FindingKind comparableKind(const v1::Finding &Finding) {
  return hitsLimit(Finding) ? v1::FINDING_KIND_HANG : Finding.kind();
}

} // namespace passblame

#endif
