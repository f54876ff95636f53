// The steps that passblame-launch has seen. Most have been checked inside the
// build, and an engine replays only those that are suspect, or all for
// --checks.

#ifndef PASSBLAME_CLIENT_INPUTS_BUILDSTEPS_H
#define PASSBLAME_CLIENT_INPUTS_BUILDSTEPS_H

#include "client/inputs/Input.h"

namespace passblame {

/// The command of \p Step, with its folder and its environment.
std::vector<std::string> commandOf(const v1::Step &Step);

/// Whether a step has raised the alarm, has died, or was interrupted after so
/// long that it may hang.
bool isSuspect(const v1::Step &Step);

/// Has an engine replay a suspect step, and notes the finished jobs in it.
absl::Status confirmStep(v1::Step &Step, const InputContext &Context);

} // namespace passblame

#endif
