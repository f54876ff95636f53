#ifndef PASSBLAME_SERVER_CALLGUARD_H
#define PASSBLAME_SERVER_CALLGUARD_H

#include "server/Settings.h"
#include "storage/Database.h"

#include <grpcpp/server_context.h>
#include <thread>

namespace passblame {

/// Wraps every gRPC call. It checks the caller's role and the limit on calls,
/// flushes what the call has stored, and counts refusals. Thread-safe.
class CallGuard {
public:
  CallGuard(const Settings &Config, Database &Db) : Config(Config), Db(Db) {}

  /// A call that \p MakesRoom is let in even at the limit.
  grpc::Status run(grpc::ServerContext &Call, Role Needed,
                   const std::function<absl::Status(const Caller &)> &Work,
                   bool MakesRoom = false);

private:
  absl::StatusOr<Caller> authenticate(const grpc::ServerContext &Call,
                                      Role Needed) const;

  const Settings &Config;
  Database &Db;
  std::atomic<uint32_t> Calls = 0;
};

/// Cancels a call whose client sends nothing for too long.
class StallGuard {
public:
  StallGuard(grpc::ServerContext &Call, const Limits &Max);
  void noteActivity() { LastActive = std::chrono::steady_clock::now(); }

private:
  std::atomic<std::chrono::steady_clock::time_point> LastActive;
  std::jthread Watcher;
};

/// A stream that breaks looks like one that ends, so call this after its end.
absl::Status checkUploadIsWhole(const grpc::ServerContext &Call);

} // namespace passblame

#endif
