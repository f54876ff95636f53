// Tells a fault of the optimiser from one of the code generator. A fault in
// either stage may show only once a pass of the other stage has run.

#ifndef PASSBLAME_CLIENT_SEARCHES_BISECT_CODEGEN_H
#define PASSBLAME_CLIENT_SEARCHES_BISECT_CODEGEN_H

#include "client/searches/bisect/TestRunner.h"

namespace passblame {

/// \p Request fails the test at \p Limit, which skips all optional passes of
/// the code generator. Returns a report on instruction selection if the test
/// passes without its optimisations. \p Function is where to look, if known.
absl::StatusOr<std::optional<v1::Report>>
blameInstructionSelection(TestRunner &Runner, const v1::Request &Request,
                          unsigned Limit, const std::string &Function);

/// Whether the optimiser's output at \p Limit passes the test after `llc -O0`.
absl::StatusOr<bool> passesUnoptimized(TestRunner &Runner,
                                       const v1::Request &Request,
                                       unsigned Limit);

/// Whether the test passes at \p Limit once the optimiser's output has lost its
/// `nsw` and other assumptions. If so, either stage may have them wrong.
absl::StatusOr<bool> passesWithoutAssumptions(TestRunner &Runner,
                                              const v1::Request &Request,
                                              unsigned Limit);

/// Returns the names of the passes that change the code even at limit 0.
absl::StatusOr<std::vector<std::string>>
remainingPasses(TestRunner &Runner, const v1::Request &Request);

} // namespace passblame

#endif
