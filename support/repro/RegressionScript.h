// A regression as shell commands. They find the tools of its two compilations
// in the folders $A and $B.

#ifndef PASSBLAME_SUPPORT_REPRO_REGRESSIONSCRIPT_H
#define PASSBLAME_SUPPORT_REPRO_REGRESSIONSCRIPT_H

#include "support/repro/ReproCase.h"

namespace passblame {

/// Returns the compilation B of a regression, or its baseline A, as if the
/// finding were in its first stage.
ReproContext sideOf(const v1::Sighting &Seen, bool IsA,
                    const Consent &Allowed = {});

struct RegressionCase {
  const ReproContext &A, &B;
  v1::Finding Finding;
  /// The names of the files. They are the same, unless the front ends matter.
  std::string InputOfA, InputOfB;
};

/// Returns the two commands whose results differ.
std::string regressionCommands(const RegressionCase &Case);
/// Returns the two that cross over on each side of the pass. Empty if the stock
/// tools cannot do that.
std::string crossingCommands(const RegressionCase &Case);

/// Returns repro.sh, which prints the figures of all those commands, and exits
/// with 0 exactly if B is worse.
std::string regressionScript(const RegressionCase &Case);
/// Returns the commands of that script, for a person to paste into a subshell.
std::string pastedRegressionScript(const RegressionCase &Case);

} // namespace passblame

#endif
