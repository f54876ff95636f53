#ifndef PASSBLAME_PIPELINES_BLAME_VARIANCE_ROOTDIFFERENCES_H
#define PASSBLAME_PIPELINES_BLAME_VARIANCE_ROOTDIFFERENCES_H

#include "pipelines/blame/Runner.h"

#include <set>

namespace passblame {

using Names = std::set<std::string>;

/// The functions whose final output differs, or else the empty name if the rest
/// of the module does.
Names differingOutputs(const v1::RunResult &A, const v1::RunResult &B);

/// The same twin with the same output, unverified.
v1::RunSpec outputReplayOf(const v1::RunSpec &Original);

/// Finds the passes from which on the outputs of two finished runs differ.
/// \p Debug keeps its debug info for longer than \p Plain. Neither has written
/// an object. A function that already has a finding in \p Found gets no other.
void blameVariance(const v1::Request &Request, const Run &Plain,
                   const Run &Debug, Runner &Runs, Outcome &Found);

} // namespace passblame

#endif
