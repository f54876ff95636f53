#ifndef PASSBLAME_SERVER_WEB_HTTP_H
#define PASSBLAME_SERVER_WEB_HTTP_H

#include "server/Settings.h"
#include "server/web/Site.h"

#include <thread>

namespace httplib {
class Server;
} // namespace httplib

namespace passblame::web {

/// Serves the pages, the files and the metrics, with the TLS and the tokens of
/// the gRPC service, until it is destroyed.
class Http {
public:
  Http();
  ~Http();

  /// Starts serving, and returns the URL.
  absl::StatusOr<std::string> listen(const Settings &Config, Database &Db,
                                     Workers &Toolchains);

private:
  std::unique_ptr<httplib::Server> Listener;
  std::jthread Thread;
};

} // namespace passblame::web

#endif
