#ifndef PASSBLAME_SERVER_SERVER_H
#define PASSBLAME_SERVER_SERVER_H

#include "server/Settings.h"
#include "support/Status.h"

#include <memory>

namespace grpc {
class Channel;
} // namespace grpc

namespace passblame {

/// The whole service, the same in the daemon and embedded in a client. It
/// serves until it is destroyed.
class Server {
public:
  static absl::StatusOr<std::unique_ptr<Server>> start(Settings Config);
  ~Server();

  /// Takes no new work, and starts no queued job. Returns whether none runs.
  bool drain();

  /// The address has the port that was chosen, if the settings asked for port
  /// 0.
  std::string address() const;
  /// Returns the URL of the pages, if the settings ask for them.
  const std::string &pages() const;
  std::shared_ptr<grpc::Channel> inProcessChannel();

  /// As Workers::addOwn. No call over gRPC can do this.
  std::string addOwnCompiler(const std::filesystem::path &Path,
                             const std::vector<std::string> &Environment);

  /// Makes a consistent copy of a database that may be in use.
  static absl::Status copyDatabase(const std::string &From,
                                   const std::string &To);

private:
  struct Parts;
  Server();
  std::unique_ptr<Parts> Own;
};

/// Returns what --version prints: the release, and the LLVMs that have a
/// worker.
std::string describeVersion(const char *Program);

} // namespace passblame

#endif
