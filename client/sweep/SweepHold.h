#ifndef PASSBLAME_CLIENT_SWEEP_SWEEPHOLD_H
#define PASSBLAME_CLIENT_SWEEP_SWEEPHOLD_H

#include "client/connection/Connection.h"

#include <future>

namespace passblame {

/// Keeps a sweep whose shards run elsewhere in the state "running", until this
/// object or this process ends.
class SweepHold {
public:
  SweepHold(Connection &Service, v1::SweepStart Start);
  SweepHold(const SweepHold &) = delete;
  SweepHold &operator=(const SweepHold &) = delete;
  ~SweepHold() { Released.set_value(); }

  /// Returns the ID of the sweep, once the service has stored it.
  absl::StatusOr<std::string> id() const { return Id.get(); }

private:
  std::promise<absl::StatusOr<std::string>> Started;
  std::shared_future<absl::StatusOr<std::string>> Id = Started.get_future();
  std::promise<void> Released;
  /// Its destructor waits until the service has let go of the sweep.
  std::future<void> Stream;
};

} // namespace passblame

#endif
