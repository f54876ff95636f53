// The way to the service: its credentials, and what happens when it is away.

#ifndef PASSBLAME_CLIENT_CONNECTION_CHANNEL_H
#define PASSBLAME_CLIENT_CONNECTION_CHANNEL_H

#include "client/connection/Connection.h"
#include "proto/service.grpc.pb.h"
#include "server/Server.h"

namespace passblame {

/// Thread-safe.
class Channel {
public:
  using Stub = v1::Passblame::Stub;

  absl::Status open(const Location &Given);
  const std::string &address() const { return Where.Server; }

  /// Where the daemon has said that it serves pages, if it has.
  std::string pages() const;

  /// One try of a call. It sets the flag once the daemon has answered, which
  /// renews the time for retries.
  using Try =
      std::function<grpc::Status(Stub &, grpc::ClientContext &, bool &)>;
  absl::Status once(const Try &Call) const;
  /// Tries again, ever less often, while the daemon is away or busy. Either is
  /// Unavailable in the end.
  absl::Status persist(const Try &Call) const;

  template <typename In, typename Out>
  absl::StatusOr<Out>
  call(grpc::Status (Stub::*Method)(grpc::ClientContext *, const In &, Out *),
       const In &Request,
       // Longer than the daemon waits for its database.
       std::chrono::minutes Patience = std::chrono::minutes(2)) const {
    Out Reply;
    RETURN_IF_ERROR(persist([&](Stub &To, grpc::ClientContext &Call, bool &) {
      Call.set_deadline(std::chrono::system_clock::now() + Patience);
      return (To.*Method)(&Call, Request, &Reply);
    }));
    return Reply;
  }

private:
  absl::Status connect();
  absl::Status attempt(const Try &Call, bool &WasAnswered) const;
  absl::Status explain(const absl::Status &Failure) const;

  Location Where;
  std::string Token;
  mutable std::mutex PagesMutex;
  mutable std::string Pages;
  std::unique_ptr<Server> Embedded;
  std::unique_ptr<Stub> Service;
};

} // namespace passblame

#endif
