#ifndef PASSBLAME_SERVER_GATE_H
#define PASSBLAME_SERVER_GATE_H

#include "server/Settings.h"

#include <condition_variable>
#include <grpcpp/server_context.h>
#include <thread>

namespace passblame {

/// What every call passes through: its token, the limit on calls, and the
/// counting of refusals. Thread-safe.
class Gate {
public:
  explicit Gate(const Settings &Config) : Config(Config) {}

  /// A call that \p MakesRoom is let in even at the limit.
  grpc::Status pass(grpc::ServerContext &Call, Role Needed,
                    const std::function<absl::Status(const Caller &)> &Work,
                    bool MakesRoom = false);

private:
  const Settings &Config;
  std::atomic<uint32_t> Calls = 0;
};

/// Cancels a call whose client sends nothing for too long.
class StallGuard {
public:
  StallGuard(grpc::ServerContext &Call, const Limits &Max);
  void feed() { LastFed = std::chrono::steady_clock::now(); }

private:
  std::atomic<std::chrono::steady_clock::time_point> LastFed;
  std::jthread Watcher;
};

} // namespace passblame

#endif
