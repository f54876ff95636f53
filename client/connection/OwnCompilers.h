#ifndef PASSBLAME_CLIENT_CONNECTION_OWNCOMPILERS_H
#define PASSBLAME_CLIENT_CONNECTION_OWNCOMPILERS_H

#include "client/connection/Connection.h"
#include "support/process/Scratch.h"

#include <mutex>
#include <optional>

namespace passblame {

/// A daemon runs only the toolchains that its operator has listed. So beside
/// one, the user's own compilers get a service inside this process, with a
/// temporary database. Thread-safe.
class OwnCompilers {
public:
  explicit OwnCompilers(const ServiceLocation &Daemon) : Daemon(Daemon) {}

  /// It starts when it is first needed.
  absl::StatusOr<Connection *> service();
  /// Also gives it the files of \p Request, out of \p Store.
  absl::StatusOr<Connection *> prepare(const v1::Request &Request,
                                       Connection &Store);

private:
  const ServiceLocation Daemon;
  std::mutex Mutex;
  std::optional<Scratch> Folder;
  std::optional<Connection> Service;
};

} // namespace passblame

#endif
