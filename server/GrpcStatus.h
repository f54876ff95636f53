// Carries a status across a gRPC call. The two libraries share their codes, and
// the fact that a status is busy travels in the call's trailing metadata.

#ifndef PASSBLAME_SERVER_GRPCSTATUS_H
#define PASSBLAME_SERVER_GRPCSTATUS_H

#include "support/Status.h"

#include <grpcpp/client_context.h>
#include <grpcpp/server_context.h>

namespace passblame {

inline grpc::Status toGrpc(const absl::Status &Status,
                           grpc::ServerContext &Call) {
  if (isBusy(Status))
    Call.AddTrailingMetadata(BusyKey, "true");
  // A message travels in a header, and may quote the request.
  constexpr size_t MaxMessage = 2000;
  return {static_cast<grpc::StatusCode>(Status.code()),
          std::string(Status.message().substr(0, MaxMessage))};
}

inline absl::Status fromGrpc(const grpc::Status &Ended,
                             const grpc::ClientContext &Call) {
  absl::Status Status(static_cast<absl::StatusCode>(Ended.error_code()),
                      Ended.error_message());
  bool IsBusy = Call.GetServerTrailingMetadata().contains(BusyKey);
  return IsBusy ? markBusy(Status) : Status;
}

} // namespace passblame

#endif
