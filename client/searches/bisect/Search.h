// A binary search with a test that can be wrong, or unable to tell.

#ifndef PASSBLAME_CLIENT_SEARCHES_BISECT_SEARCH_H
#define PASSBLAME_CLIENT_SEARCHES_BISECT_SEARCH_H

#include "support/Status.h"

#include <functional>
#include <optional>
#include <vector>

namespace passblame {

enum class Outcome { Good, Bad, Skip };

/// The test passes at one number, and fails at a higher one.
struct Bounds {
  unsigned Good, Bad;
};

/// Tests a number. It also gets how many steps are likely to be left, this one
/// included.
using SearchStep = std::function<absl::StatusOr<Outcome>(unsigned, unsigned)>;

/// Narrows \p Known by testing only at the ascending \p Candidates. The test
/// has skipped all candidates that are left between the returned bounds.
absl::StatusOr<Bounds> searchBetween(Bounds Known,
                                     std::vector<unsigned> Candidates,
                                     const SearchStep &Test);

/// Tests the good and the bad side again and again. Returns the side that has
/// given another result, if any has.
absl::StatusOr<std::optional<Outcome>>
findFlakySide(const std::function<absl::StatusOr<Outcome>(Outcome Side)> &Test);

} // namespace passblame

#endif
