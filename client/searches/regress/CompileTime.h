#ifndef PASSBLAME_CLIENT_SEARCHES_REGRESS_COMPILETIME_H
#define PASSBLAME_CLIENT_SEARCHES_REGRESS_COMPILETIME_H

#include "client/searches/regress/Compiler.h"

namespace passblame {

/// Returns a finding for each pass that takes longer in \p B than in \p A, the
/// worst first. Both have been measured once.
absl::StatusOr<std::vector<v1::Finding>>
findSlowerPasses(const Compiler &A, const Compiler &B,
                 const v1::Baseline &Thresholds);

} // namespace passblame

#endif
