// Runs a build with a launcher before each compiler, and makes a sweep of that.

#ifndef PASSBLAME_CLIENT_BUILD_BUILDSWEEP_H
#define PASSBLAME_CLIENT_BUILD_BUILDSWEEP_H

#include "client/inputs/Input.h"
#include "client/launch/Journal.h"

#include <span>

namespace passblame {

/// The NAME=VALUE entries that make a build note its steps in \p Notes. Fails
/// if a part of passblame is missing.
absl::StatusOr<std::vector<std::string>> buildVariables(const Journal &Notes);

/// Runs \p Command on the user's terminal, and returns its exit status. With \p
/// SparesStdout, all that it prints goes to standard error.
absl::StatusOr<unsigned> runBuild(const std::vector<std::string> &Variables,
                                  const std::vector<std::string> &Command,
                                  bool SparesStdout);

/// Sets the checks that replays make: those of \p Steps, and the verifiers.
void setChecks(v1::Request &Template, std::span<const v1::Step> Steps);

/// Stores the steps of \p Notes as a sweep, removes them, and returns its ID.
/// \p Start has its name and its labels.
absl::StatusOr<std::string> storeSteps(const Journal &Notes,
                                       v1::SweepStart Start,
                                       InputContext Context, unsigned Jobs);

} // namespace passblame

#endif
