#include "server/Server.h"

#include "server/DatabasePath.h"
#include "server/Dispatch.h"
#include "server/Scheduler.h"
#include "server/Service.h"
#include "server/Try.h"
#include "server/web/Http.h"
#include "storage/Backup.h"
#include "storage/StoredSettings.h"
#include "support/process/OwnFolder.h"
#include "support/process/Process.h"

#include <fstream>
#include <grpcpp/grpcpp.h>
#include <grpcpp/impl/service_type.h>
#include <spdlog/spdlog.h>

namespace passblame {

namespace fs = std::filesystem;

/// Each part uses those above it.
struct Server::Parts {
  Settings Config;
  std::unique_ptr<Database> Db;
  std::unique_ptr<ServerState> State;
  web::Http Web;
  std::string PagesUrl;
  std::unique_ptr<grpc::Service> Handlers;
  std::unique_ptr<grpc::Server> Transport;
};

std::string describeVersion(const char *Program) {
  std::vector<fs::path> Folders{ownFolder()};
  if (const char *More = std::getenv("PASSBLAME_WORKER_DIR"))
    Folders.insert(Folders.begin(), More);
  std::string Text = Program + std::string(" " PASSBLAME_VERSION);
  for (const v1::Toolchain &Each : Workers(Folders).list())
    Text += "\n  --llvm " + Each.name() + ": " +
            (Each.error().empty() ? "LLVM " + Each.version() : Each.error());
  return Text;
}

static std::shared_ptr<grpc::ServerCredentials>
credentials(const TlsFiles &Tls) {
  if (Tls.Certificate.empty())
    return grpc::InsecureServerCredentials();
  auto Read = [](const std::string &Path) {
    std::ifstream File(Path);
    return std::string(std::istreambuf_iterator<char>(File), {});
  };
  grpc::SslServerCredentialsOptions Options;
  Options.pem_key_cert_pairs = {{Read(Tls.Key), Read(Tls.Certificate)}};
  return grpc::SslServerCredentials(Options);
}

/// A daemon keeps its default from one start to the next, so that no client
/// gets another LLVM because a worker was added.
static absl::Status pinDefault(ServerState &State) {
  const Settings &Config = State.Config;
  ASSIGN_OR_RETURN(std::string Stored, readSetting(State.Db, "default-llvm"));
  std::string Name = Config.DefaultLlvm.empty() ? Stored : Config.DefaultLlvm;
  absl::StatusOr<v1::Toolchain> Chosen = findToolchain(State, Name);
  if (!Config.DefaultLlvm.empty())
    RETURN_IF_ERROR(Chosen.status());
  if (!Chosen.ok()) {
    spdlog::warn("requests without --llvm are refused until the default "
                 "toolchain works, or --default-llvm names another: {}",
                 std::string(Chosen.status().message()));
    State.Pool.pinDefault(Name.empty() ? "22" : Name);
    return absl::OkStatus();
  }
  State.Pool.pinDefault(Chosen->name());
  // Avoid a needless write, as a daemon has to start on a full disk too.
  if (Chosen->name() == Stored)
    return absl::OkStatus();
  return writeSetting(State.Db, "default-llvm", Chosen->name());
}

/// Without any worker, a module is checked with the user's own opt and llc.
static void addToolsOnPath(Workers &Pool) {
  ProcessResult Found = runToEnd("command -v opt");
  if (Found.Status == 0)
    Pool.addStock("path", fs::canonical(Found.Log).parent_path());
}

Server::Server() : Own(std::make_unique<Parts>()) {}

Server::~Server() {
  if (!Own->Transport)
    return;
  drain();
  // A daemon's last answers need some time to reach their clients.
  Own->Transport->Shutdown(
      std::chrono::system_clock::now() +
      std::chrono::milliseconds(Own->Config.isEmbedded() ? 0 : 300));
}

bool Server::drain() {
  if (auto *Health = Own->Transport->GetHealthCheckService())
    Health->Shutdown();
  return Own->State->Threads.close();
}

absl::StatusOr<std::unique_ptr<Server>> Server::start(Settings Initial) {
  std::unique_ptr<Server> Started(new Server);
  Parts &Own = *Started->Own;
  Settings &Config = Own.Config = std::move(Initial);
  ASSIGN_OR_RETURN(Config.Database, chooseDatabase(Config));
  // These limits guard a daemon against its users. Here the user is the owner.
  if (Config.isEmbedded()) {
    Config.Max.TimeoutSeconds = 7 * 24 * 3600;
    Config.Max.MemoryMib = 1 << 24;
  }
  Config.WorkerFolders.push_back(ownFolder());

  ASSIGN_OR_RETURN(Own.Db,
                   Database::open(Config.Database, !Config.isEmbedded()));
  Own.State.reset(new ServerState{Config, *Own.Db});
  for (const auto &[Name, Folder] : Config.Toolchains) {
    Own.State->Pool.addStock(Name, Folder);
    RETURN_IF_ERROR(findToolchain(*Own.State, Name).status());
  }
  if (Config.isEmbedded() && Own.State->Pool.isEmpty())
    addToolsOnPath(Own.State->Pool);
  if (!Config.Http.empty()) {
    ASSIGN_OR_RETURN(Own.PagesUrl,
                     Own.Web.listen(Config, *Own.Db, Own.State->Pool));
    if (Config.Pages.empty())
      Config.Pages = Own.PagesUrl;
  }
  Own.Handlers = createService(*Own.State);

  grpc::EnableDefaultHealthCheckService(!Config.isEmbedded());
  grpc::ServerBuilder Builder;
  Builder.RegisterService(Own.Handlers.get());
  // An imported input comes with all its reports.
  Builder.SetMaxReceiveMessageSize(64 << 20);
  if (!Config.isEmbedded()) {
    RETURN_IF_ERROR(pinDefault(*Own.State));
    RETURN_IF_ERROR(checkSandbox(*Own.State));
    RETURN_IF_ERROR(resumeJobs(*Own.State));
    // This ends the calls of a client whose machine has vanished.
    Builder.AddChannelArgument(GRPC_ARG_KEEPALIVE_TIME_MS, 60'000);
    // Without these two, gRPC buffers more and more of an upload that outruns
    // the database.
    Builder.AddChannelArgument(GRPC_ARG_HTTP2_BDP_PROBE, 0);
    Builder.AddChannelArgument(GRPC_ARG_HTTP2_STREAM_LOOKAHEAD_BYTES, 2 << 20);
    // By default a second daemon would silently take half of the requests.
    Builder.AddChannelArgument(GRPC_ARG_ALLOW_REUSEPORT, 0);
    Builder.AddListeningPort(Config.Listen, credentials(Config.Tls),
                             &Config.Port);
  }
  Own.Transport = Builder.BuildAndStart();
  if (!Own.Transport)
    return absl::UnavailableError(
        "cannot listen on " + Config.Listen +
        (Config.Tls.Key.empty()
             ? ""
             : ", or the TLS certificate and key are not a pair of PEM files"));
  if (auto *Health = Own.Transport->GetHealthCheckService())
    Health->SetServingStatus("passblame.v1.Passblame", true);
  return Started;
}

std::string Server::address() const {
  std::string Address = Own->Config.Listen;
  if (Address.ends_with(":0"))
    Address.replace(Address.size() - 1, 1, std::to_string(Own->Config.Port));
  return Address;
}

absl::Status Server::copyDatabase(const std::string &From,
                                  const std::string &To) {
  return passblame::copyDatabase(From, To);
}

std::string
Server::addOwnCompiler(const fs::path &Path,
                       const std::vector<std::string> &Environment) {
  return Own->State->Pool.addOwn(Path, Environment);
}

const std::string &Server::pages() const { return Own->PagesUrl; }

std::shared_ptr<grpc::Channel> Server::inProcessChannel() {
  grpc::ChannelArguments Arguments;
  Arguments.SetMaxReceiveMessageSize(-1);
  return Own->Transport->InProcessChannel(Arguments);
}

} // namespace passblame
