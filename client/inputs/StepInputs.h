#ifndef PASSBLAME_CLIENT_INPUTS_STEPINPUTS_H
#define PASSBLAME_CLIENT_INPUTS_STEPINPUTS_H

#include "proto/build.pb.h"
#include "support/Status.h"

namespace passblame {

/// Fails if a file that \p Step has read has changed since. A replay would then
/// check something other than what the build has compiled.
absl::Status checkIsUnchanged(const v1::Step &Step,
                              const v1::Request &Template);

} // namespace passblame

#endif
