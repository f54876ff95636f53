#ifndef PASSBLAME_CLIENT_SEARCHES_REPRO_ISOLATE_H
#define PASSBLAME_CLIENT_SEARCHES_REPRO_ISOLATE_H

#include "client/searches/repro/CaseRunner.h"

namespace passblame {

/// The case with the fewest passes that the stock tools replay. \p Whole may
/// lose the functions that do not matter.
absl::StatusOr<Case> isolate(Workshop &Shop, Case &Whole);

/// The same with a reduced module and pipeline, or else \p Isolated and a note.
absl::StatusOr<Case> reduce(Workshop &Shop, const Case &Whole,
                            const Case &Isolated, double Budget,
                            v1::ReproSummary &Summary);

} // namespace passblame

#endif
