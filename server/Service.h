#ifndef PASSBLAME_SERVER_SERVICE_H
#define PASSBLAME_SERVER_SERVICE_H

#include <memory>

namespace grpc {
class Service;
} // namespace grpc

namespace passblame {

struct ServerState;

/// Returns the handlers of passblame.v1.Passblame.
std::unique_ptr<grpc::Service> createService(ServerState &State);

} // namespace passblame

#endif
