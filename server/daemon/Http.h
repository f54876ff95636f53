#ifndef PASSBLAME_SERVER_DAEMON_HTTP_H
#define PASSBLAME_SERVER_DAEMON_HTTP_H

#include "server/Settings.h"

#include <thread>

namespace httplib {
class Server;
} // namespace httplib

namespace passblame {

/// Serves the metrics, with the TLS and the tokens of the gRPC service, until
/// it is destroyed.
class Http {
public:
  Http();
  ~Http();

  /// Returns the address, with the port that was chosen for port 0.
  absl::StatusOr<std::string> listen(const std::string &Address,
                                     const Settings &Config);

private:
  std::unique_ptr<httplib::Server> Listener;
  std::jthread Thread;
};

} // namespace passblame

#endif
