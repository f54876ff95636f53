#include "server/Server.h"

#include "server/Scheduler.h"
#include "server/Service.h"

#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/service_type.h>

namespace passblame {

namespace fs = std::filesystem;

/// Each part uses those above it.
struct Server::Parts {
  Settings Config;
  std::unique_ptr<Database> Db;
  std::unique_ptr<Workers> Pool;
  std::unique_ptr<Scheduler> Jobs;
  std::unique_ptr<grpc::Service> Handlers;
  std::unique_ptr<grpc::Server> Transport;
};

static absl::StatusOr<std::string> defaultDatabase() {
  fs::path Folder;
  if (const char *Data = std::getenv("XDG_DATA_HOME"); Data && *Data == '/')
    Folder = Data;
  else if (const char *Home = std::getenv("HOME"); Home && *Home)
    Folder = fs::path(Home) / ".local/share";
  else
    return absl::InternalError("HOME is not set, so there is no place for the "
                               "database; name one with --db");
  Folder /= "passblame";
  // Opening the database reports a folder that could not be made.
  std::error_code Ignored;
  fs::create_directories(Folder, Ignored);
  return Folder / "passblame.db";
}

Server::Server() : Own(std::make_unique<Parts>()) {}

Server::~Server() {
  if (Own->Transport)
    Own->Transport->Shutdown(std::chrono::system_clock::now());
}

absl::StatusOr<std::unique_ptr<Server>> Server::start(Settings Given) {
  std::unique_ptr<Server> Started(new Server);
  Parts &Own = *Started->Own;
  Settings &Config = Own.Config = std::move(Given);
  if (Config.Database.empty()) {
    ASSIGN_OR_RETURN(Config.Database, defaultDatabase());
  }
  Config.WorkerFolders.push_back(
      fs::read_symlink("/proc/self/exe").parent_path());

  ASSIGN_OR_RETURN(Own.Db,
                   Database::open(Config.Database, !Config.isEmbedded()));
  Own.Pool = std::make_unique<Workers>(Config.WorkerFolders);
  Own.Jobs = std::make_unique<Scheduler>(Config, *Own.Db, *Own.Pool);
  Own.Handlers = createService(*Own.Db, *Own.Pool, *Own.Jobs);

  grpc::ServerBuilder Builder;
  Builder.RegisterService(Own.Handlers.get());
  // An imported input comes with all its reports.
  Builder.SetMaxReceiveMessageSize(64 << 20);
  int Port = 0;
  if (!Config.isEmbedded()) {
    RETURN_IF_ERROR(Own.Jobs->recover());
    // By default a second daemon would silently take half of the requests.
    Builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    Builder.AddListeningPort(Config.Listen, grpc::InsecureServerCredentials(),
                             &Port);
  }
  Own.Transport = Builder.BuildAndStart();
  if (!Own.Transport)
    return absl::UnavailableError("cannot listen on " + Config.Listen);
  if (Config.Listen.ends_with(":0"))
    Config.Listen.replace(Config.Listen.size() - 1, 1, std::to_string(Port));
  return Started;
}

const std::string &Server::address() const { return Own->Config.Listen; }

std::shared_ptr<grpc::Channel> Server::inProcessChannel() {
  grpc::ChannelArguments Arguments;
  Arguments.SetMaxReceiveMessageSize(-1);
  return Own->Transport->InProcessChannel(Arguments);
}

} // namespace passblame
