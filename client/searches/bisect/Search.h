#ifndef PASSBLAME_CLIENT_SEARCHES_BISECT_SEARCH_H
#define PASSBLAME_CLIENT_SEARCHES_BISECT_SEARCH_H

#include "support/Status.h"

#include <functional>
#include <vector>

namespace passblame {

enum class Outcome { Good, Bad, Skip };

/// The test passes at one -opt-bisect-limit, and fails at a higher one.
struct Bounds {
  unsigned Good, Bad;
};

/// Narrows \p Known by testing only at \p Candidates, which are ascending. The
/// ones that are left between the bounds had to be skipped.
absl::StatusOr<Bounds>
search(Bounds Known, std::vector<unsigned> Candidates,
       const std::function<absl::StatusOr<Outcome>(unsigned)> &Test);

} // namespace passblame

#endif
