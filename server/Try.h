// Requests that run in a slot like a job, but of which nothing is stored.

#ifndef PASSBLAME_SERVER_TRY_H
#define PASSBLAME_SERVER_TRY_H

#include "proto/service.pb.h"
#include "server/ServerState.h"

#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/sync_stream.h>

namespace passblame {

using TryStream = grpc::ServerReaderWriter<v1::TryReply, v1::TryRequest>;

/// Serves the call Try. The module waits in a temporary file, not in memory.
absl::Status serveTry(ServerState &State, grpc::ServerContext &Call,
                      TryStream &Stream);

/// Fails if the default worker cannot confine a job.
absl::Status checkSandbox(ServerState &State);

} // namespace passblame

#endif
