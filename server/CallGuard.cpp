#include "server/CallGuard.h"

#include "server/GrpcStatus.h"
#include "server/Metrics.h"
#include "server/Peer.h"
#include "support/Address.h"
#include "support/process/Sleep.h"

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

absl::StatusOr<Caller> CallGuard::authenticate(const grpc::ServerContext &Call,
                                               Role Needed) const {
  if (Config.Tokens.isOpen() && isLoopback(Config.Listen)) {
    Endpoint Own = readEndpoint(Config.Listen).value_or(Endpoint());
    RETURN_IF_ERROR(admitOwnUser(peerOf(Call), {Own.Host, Config.Port}));
  }
  auto Header = Call.client_metadata().find("authorization");
  std::string_view Authorization;
  if (Header != Call.client_metadata().end())
    Authorization = {Header->second.data(), Header->second.size()};
  return Config.Tokens.admit(Authorization, Needed);
}

grpc::Status
CallGuard::run(grpc::ServerContext &Call, Role Needed,
               const std::function<absl::Status(const Caller &)> &Work,
               bool MakesRoom) {
  absl::Status Done = [&] {
    ASSIGN_OR_RETURN(Caller Who, authenticate(Call, Needed));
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
    : LastActive(std::chrono::steady_clock::now()) {
  std::chrono::seconds Timeout(Max.StallSeconds);
  Watcher = std::jthread([this, &Call, Timeout](const std::stop_token &Stop) {
    auto TimeLeft = [&] {
      return LastActive.load() + Timeout - std::chrono::steady_clock::now();
    };
    while (TimeLeft().count() > 0)
      if (!sleepUnlessStopped(Stop, TimeLeft()))
        return;
    Call.TryCancel();
  });
}

absl::Status checkUploadIsWhole(const grpc::ServerContext &Call) {
  return Call.IsCancelled() ? absl::CancelledError("the upload was interrupted")
                            : absl::OkStatus();
}

} // namespace passblame
