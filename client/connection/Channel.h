// The gRPC channel to the service: credentials, retries and their errors.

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

  absl::Status open(const ServiceLocation &Where);
  const std::string &address() const { return Location.Server; }

  const ServiceLocation &location() const { return Location; }
  /// Null for a daemon.
  Server *embedded() const { return Embedded.get(); }

  /// The URL of the daemon's pages, or empty if it has named none.
  std::string pages() const;

  /// Makes one attempt at a call. It sets its last argument once the daemon has
  /// answered, which renews the time for retries.
  using Try =
      std::function<grpc::Status(Stub &, grpc::ClientContext &, bool &)>;
  absl::Status once(const Try &Call) const;
  /// Retries with growing pauses while the daemon is away or busy. If that
  /// lasts too long, the result is Unavailable.
  absl::Status withRetries(const Try &Call) const;

  template <typename In, typename Out>
  absl::StatusOr<Out>
  call(grpc::Status (Stub::*Method)(grpc::ClientContext *, const In &, Out *),
       const In &Request,
       // This is longer than the daemon waits for its database.
       std::chrono::minutes Timeout = std::chrono::minutes(2)) const {
    Out Reply;
    RETURN_IF_ERROR(
        withRetries([&](Stub &Target, grpc::ClientContext &Call, bool &) {
          Call.set_deadline(std::chrono::system_clock::now() + Timeout);
          return (Target.*Method)(&Call, Request, &Reply);
        }));
    return Reply;
  }

private:
  absl::Status connect();
  absl::Status attempt(const Try &Call, bool &WasAnswered) const;
  absl::Status explain(const absl::Status &Failure) const;

  ServiceLocation Location;
  std::string Token;
  mutable std::mutex PagesMutex;
  mutable std::string Pages;
  std::unique_ptr<Server> Embedded;
  std::unique_ptr<Stub> Service;
};

} // namespace passblame

#endif
