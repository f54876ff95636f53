// From a case that shows a finding to the one with the fewest passes ahead of
// the guilty one that still does. A pass may need stale analyses or hidden
// state to fail, so these start earlier and earlier. Each returns only a case
// that the stock tools have replayed, and none if only \p Whole could be that.

#ifndef PASSBLAME_CLIENT_SEARCHES_REPRO_NARROW_H
#define PASSBLAME_CLIENT_SEARCHES_REPRO_NARROW_H

#include "client/searches/repro/CaseRunner.h"

namespace passblame {

using Narrowed = absl::StatusOr<std::optional<Case>>;

/// \p At is the finding as it occurs in \p Whole.
Narrowed narrowOpt(Workshop &Shop, const Case &Whole, const v1::Finding &At);
Narrowed narrowLlc(Workshop &Shop, const Case &Whole, const v1::Finding &At);

/// \p Last, then further and further back from it, ending with 0.
inline std::vector<size_t> startsBefore(size_t Last) {
  std::vector<size_t> Starts{Last};
  for (size_t Back = 1; Starts.back() > 0; Back *= 2)
    Starts.push_back(Last - std::min(Back, Last));
  return Starts;
}

} // namespace passblame

#endif
