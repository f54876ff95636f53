// From the failures of runs to findings: broken IR or machine code, crashes,
// hangs and lack of memory.

#ifndef PASSBLAME_PIPELINES_BLAME_FAILURES_FAILURES_H
#define PASSBLAME_PIPELINES_BLAME_FAILURES_FAILURES_H

#include "pipelines/blame/Investigation.h"

#include <span>

namespace passblame {

/// Turns the failures of \p Runs into findings, each one confirmed by a replay.
/// A function gets one finding, from the first run in which it fails.
void blameFailures(Investigation &Inv, std::span<const Run> Runs);

/// The same for the failures of \p Further that none of \p Earlier has.
void blameFurtherFailures(Investigation &Inv, const Run &Further,
                          std::span<const Run> Earlier);

} // namespace passblame

#endif
