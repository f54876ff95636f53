// The calls in which a client streams a module. None holds it in memory.

#ifndef PASSBLAME_SERVER_TRY_H
#define PASSBLAME_SERVER_TRY_H

#include "server/Scheduler.h"

#include <grpcpp/impl/codegen/proto_utils.h>
#include <grpcpp/server_context.h>
#include <grpcpp/support/sync_stream.h>

namespace passblame {

absl::StatusOr<v1::File> upload(Database &Db, const Limits &Max,
                                grpc::ServerContext &Call,
                                grpc::ServerReader<v1::Chunk> &In);

absl::Status
tryOut(Scheduler &Jobs, const Limits &Max, grpc::ServerContext &Call,
       grpc::ServerReaderWriter<v1::TryReply, v1::TryRequest> &Stream);

} // namespace passblame

#endif
