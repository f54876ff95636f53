// Turns a stored finding, or one of its cases, into a request that is safe to
// run.

#ifndef PASSBLAME_CLIENT_SEARCHES_REPRO_STOREDCASE_H
#define PASSBLAME_CLIENT_SEARCHES_REPRO_STOREDCASE_H

#include "support/Status.h"
#include "support/repro/ReproCase.h"

namespace passblame {

/// Anybody may have stored the finding, so the user has to name each plugin and
/// each unsafe option that it needs.
absl::Status checkConsent(const ReproContext &Context);

/// Returns the note on the options that its request has lost.
std::string describeLeftOut(const ReproContext &Context);

/// Returns a request that looks for the finding in \p Case, without its module.
v1::Request requestFor(const ReproContext &Context, const ReproCase &Case);

/// Makes \p Request fit for a module that is text.
v1::Request readingText(v1::Request Request);

} // namespace passblame

#endif
