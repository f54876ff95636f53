#ifndef PASSBLAME_SERVER_SWEEPRUN_H
#define PASSBLAME_SERVER_SWEEPRUN_H

#include "proto/service.pb.h"
#include "server/ServerState.h"

namespace passblame {

/// The client's end of a sweep. Both functions return false once it is closed.
struct SweepLink {
  std::string Submitter;
  std::function<bool(v1::SweepStep &)> Read;
  std::function<bool(const v1::SweepProgress &)> Write;
};

/// Runs or imports one shard. It holds only the inputs that are in progress, so
/// its memory does not grow with the sweep.
absl::Status runSweep(ServerState &State, const SweepLink &Client);

} // namespace passblame

#endif
