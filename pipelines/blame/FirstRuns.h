// The runs that every request starts with. They verify after each pass,
// whatever checks are asked for, since no check can judge broken code.

#ifndef PASSBLAME_PIPELINES_BLAME_FIRSTRUNS_H
#define PASSBLAME_PIPELINES_BLAME_FIRSTRUNS_H

#include "pipelines/blame/Investigation.h"

namespace passblame {

/// The twins if they are to be compared, and else the module as given.
std::vector<Run> makeFirstRuns(Investigation &Inv);

/// Runs the module with and without debug info. The twin that is most like the
/// input comes first.
std::vector<Run> runTwins(Investigation &Inv, bool WritesAssembly);
Run runAsGiven(Investigation &Inv);
/// Runs just what the user's command runs.
Run runUnverified(Investigation &Inv);

/// The form of the module in the first of makeFirstRuns.
v1::Twin firstTwin(const Investigation &Inv);

/// Rejects the input if that, and no pass, is why \p First ended early.
Rejection checkFirstRuns(Investigation &Inv, const std::vector<Run> &First);

/// The twins do not write the user's output, and leave out the command's own
/// debugify.
bool needsRunAsGiven(const Investigation &Inv, const std::vector<Run> &First);

/// Whether the run ended in the pass that writes assembly or an object.
bool endsInPrinter(const Run &Twin);

} // namespace passblame

#endif
