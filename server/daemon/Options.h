#ifndef PASSBLAME_SERVER_DAEMON_OPTIONS_H
#define PASSBLAME_SERVER_DAEMON_OPTIONS_H

#include "server/Settings.h"

#include <optional>
#include <sys/types.h>
#include <variant>

namespace passblame {

struct DaemonOptions {
  Settings Service;
  unsigned DrainSeconds = 20;
  /// Its members may connect to the Unix socket.
  std::optional<gid_t> SocketGroup;
};

/// Reads the command line, its config file and the environment. After it has
/// printed the help or an error, it returns the exit status instead.
std::variant<DaemonOptions, int> readOptions(int Count, char **Arguments);

} // namespace passblame

#endif
