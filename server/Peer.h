#ifndef PASSBLAME_SERVER_PEER_H
#define PASSBLAME_SERVER_PEER_H

#include "support/Status.h"

#include <optional>
#include <string>

namespace passblame {

struct Endpoint {
  /// An IP address. A listener's may also be "localhost".
  std::string Host;
  int Port = 0;
};

/// Reads HOST:PORT or [HOST]:PORT.
std::optional<Endpoint> readEndpoint(const std::string &Address);

/// Lets a loopback TCP connection in only if the kernel says that its other end
/// belongs to this process's user, or to root.
absl::Status admitOwnUser(const Endpoint &Peer, Endpoint Listener);

} // namespace passblame

#endif
