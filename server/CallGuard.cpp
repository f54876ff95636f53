#include "server/CallGuard.h"

#include "server/GrpcStatus.h"
#include "server/Metrics.h"
#include "server/Peer.h"
#include "support/Address.h"

#include <absl/cleanup/cleanup.h>
#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace passblame {

/// gRPC writes ipv4:HOST:PORT, or ipv6:[HOST]:PORT with escapes.
static Endpoint peerOf(const grpc::ServerContext &Call) {
  std::string Uri =
      absl::StrReplaceAll(Call.peer(), {{"%5B", "["}, {"%5D", "]"}});
  return readEndpoint(Uri.substr(Uri.find(':') + 1)).value_or(Endpoint());
}

absl::StatusOr<Caller> Gate::admit(const grpc::ServerContext &Call,
                                   Role Needed) const {
  if (Config.Tokens.isOpen() && isLoopback(Config.Listen)) {
    Endpoint Own = readEndpoint(Config.Listen).value_or(Endpoint());
    RETURN_IF_ERROR(admitOwnUser(peerOf(Call), {Own.Host, Config.Port}));
  }
  auto Header = Call.client_metadata().find("authorization");
  return Config.Tokens.admit(
      Header == Call.client_metadata().end()
          ? std::string_view()
          : std::string_view(Header->second.data(), Header->second.size()),
      Needed);
}

grpc::Status Gate::pass(grpc::ServerContext &Call, Role Needed,
                        const std::function<absl::Status(const Caller &)> &Work,
                        bool MakesRoom) {
  absl::Status Done = [&] {
    ASSIGN_OR_RETURN(Caller Who, admit(Call, Needed));
    if (!Config.Pages.empty())
      Call.AddTrailingMetadata(PagesKey, Config.Pages);
    absl::Cleanup Leave = [&] { --Calls; };
    if (++Calls > Config.Max.Calls && !MakesRoom)
      return busyError(fmt::format(
          "the daemon is at its limit of {} calls at once (--max-calls)",
          Config.Max.Calls));
    RETURN_IF_ERROR(Work(Who));
    return Needed == Role::Read ? absl::OkStatus() : Db.sync();
  }();
  if (!Done.ok())
    metrics::countRefusal(Done);
  return toGrpc(Done, Call);
}

StallGuard::StallGuard(grpc::ServerContext &Call, const Limits &Max)
    : LastFed(std::chrono::steady_clock::now()),
      Watcher([this, &Call, Patience = std::chrono::seconds(Max.StallSeconds)](
                  const std::stop_token &Stop) {
        std::mutex Mutex;
        std::unique_lock Lock(Mutex);
        std::condition_variable_any Never;
        while (std::chrono::steady_clock::now() < LastFed.load() + Patience)
          if (Never.wait_until(Lock, Stop, LastFed.load() + Patience,
                               [&] { return Stop.stop_requested(); }))
            return;
        Call.TryCancel();
      }) {}

} // namespace passblame
