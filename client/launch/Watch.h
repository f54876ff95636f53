#ifndef PASSBLAME_CLIENT_LAUNCH_WATCH_H
#define PASSBLAME_CLIENT_LAUNCH_WATCH_H

#include "client/launch/Invocation.h"
#include "client/launch/Journal.h"

namespace passblame {

/// Runs \p Command, checks it as closely as is cheap, notes \p Step, and ends
/// as the command would have by itself.
[[noreturn]] void watchStep(const Invocation &Command, v1::Step Step,
                            const Journal &Notes,
                            const v1::LaunchSettings &Settings);

} // namespace passblame

#endif
