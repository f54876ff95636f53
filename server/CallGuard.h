#ifndef PASSBLAME_SERVER_CALLGUARD_H
#define PASSBLAME_SERVER_CALLGUARD_H

#include "server/Settings.h"
#include "storage/Database.h"

#include <condition_variable>
#include <grpcpp/server_context.h>
#include <thread>

namespace passblame {

/// What every call passes through: who may call, the limit on calls, the flush
/// of what the call has stored, and the counting of refusals. Thread-safe.
class Gate {
public:
  Gate(const Settings &Config, Database &Db) : Config(Config), Db(Db) {}

  /// A call that \p MakesRoom is let in even at the limit.
  grpc::Status pass(grpc::ServerContext &Call, Role Needed,
                    const std::function<absl::Status(const Caller &)> &Work,
                    bool MakesRoom = false);

private:
  absl::StatusOr<Caller> admit(const grpc::ServerContext &Call,
                               Role Needed) const;

  const Settings &Config;
  Database &Db;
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
