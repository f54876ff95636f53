// The code generator has passes that no -opt-bisect-limit skips. A fault in one
// shows as soon as the optimiser hands it the right input.

#ifndef PASSBLAME_CLIENT_BISECT_REQUIREDPASSES_H
#define PASSBLAME_CLIENT_BISECT_REQUIREDPASSES_H

#include "client/bisect/Trials.h"

namespace passblame {

/// \p Request fails the test at \p Limit, where all of the code generator is
/// skipped that can be. Returns a report on instruction selection if the test
/// passes without its optimisations. \p Function is where to look, if known.
absl::StatusOr<std::optional<v1::Report>>
blameSelection(Trials &Runs, const v1::Request &Request, unsigned Limit,
               const std::string &Function);

/// Whether the optimiser's output at \p Limit passes the test after `llc -O0`.
absl::StatusOr<bool> passesUnoptimized(Trials &Runs, const v1::Request &Request,
                                       unsigned Limit);

/// The names of the passes that change the code even at limit 0.
absl::StatusOr<std::vector<std::string>>
remainingPasses(Trials &Runs, const v1::Request &Request);

} // namespace passblame

#endif
