#ifndef PASSBLAME_SERVER_SERVICE_H
#define PASSBLAME_SERVER_SERVICE_H

#include <memory>

namespace grpc {
class Service;
} // namespace grpc

namespace passblame {

class Database;
class Scheduler;
class Workers;
struct Settings;

/// The handlers of passblame.v1.Passblame.
std::unique_ptr<grpc::Service> createService(const Settings &Config,
                                             Database &Db, Workers &Pool,
                                             Scheduler &Jobs);

} // namespace passblame

#endif
