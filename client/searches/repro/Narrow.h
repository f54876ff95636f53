// Cuts a case down to the fewest passes before the guilty one that still show
// the finding. A pass may need stale analyses or hidden state to fail, so these
// functions try earlier and earlier starts. They return only cases that the
// stock tools have replayed.

#ifndef PASSBLAME_CLIENT_SEARCHES_REPRO_NARROW_H
#define PASSBLAME_CLIENT_SEARCHES_REPRO_NARROW_H

#include "client/searches/repro/CaseRunner.h"

namespace passblame {

using Narrowed = absl::StatusOr<std::optional<ReproCase>>;

/// Narrows the runner's own finding, or fails if the stock tools never show it.
/// \p Whole may lose the functions that do not matter.
absl::StatusOr<ReproCase> isolate(CaseRunner &Runner, ReproCase &Whole);

/// \p Finding is the finding as it occurs in \p Whole.
Narrowed narrow(CaseRunner &Runner, const ReproCase &Whole,
                const v1::Finding &Finding);
/// The same for one tool, but these do not fall back to \p Whole itself.
Narrowed narrowOpt(CaseRunner &Runner, const ReproCase &Whole,
                   const v1::Finding &Finding);
Narrowed narrowLlc(CaseRunner &Runner, const ReproCase &Whole,
                   const v1::Finding &Finding);

/// Returns \p Last, then indexes further and further before it, ending with 0.
std::vector<size_t> startsBefore(size_t Last);

} // namespace passblame

#endif
