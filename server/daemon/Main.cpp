// passblamed

#include "server/Server.h"
#include "server/daemon/Options.h"
#include "support/Address.h"

#include <csignal>
#include <cstring>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

using namespace passblame;

/// gRPC would replace the socket of a daemon that is still running.
static bool isTakenSocket(const std::string &Path) {
  sockaddr_un Peer = {.sun_family = AF_UNIX};
  Path.copy(Peer.sun_path, sizeof Peer.sun_path - 1);
  int Probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  bool Answers =
      connect(Probe, reinterpret_cast<sockaddr *>(&Peer), sizeof Peer) == 0;
  close(Probe);
  return Answers;
}

static absl::Status shareSocket(const std::string &Path, gid_t Group) {
  if (lchown(Path.c_str(), -1, Group) == 0 && chmod(Path.c_str(), 0660) == 0)
    return absl::OkStatus();
  return absl::InternalError(fmt::format("cannot give {} to --socket-group: {}",
                                         Path, std::strerror(errno)));
}

/// A second signal cuts it short.
static void drain(Server &Running, unsigned Seconds, const sigset_t &Endings) {
  auto End = std::chrono::steady_clock::now() + std::chrono::seconds(Seconds);
  const timespec Pause = {.tv_nsec = 20'000'000};
  Running.drain();
  spdlog::info(
      "stopping; running jobs have {} s, and the rest run after the next start",
      Seconds);
  while (!Running.drain() && std::chrono::steady_clock::now() < End &&
         sigtimedwait(&Endings, nullptr, &Pause) < 0)
    ;
}

static absl::Status serve(const DaemonOptions &Given) {
  // Threads inherit the mask, so this comes before the first of them.
  sigset_t Endings;
  sigemptyset(&Endings);
  sigaddset(&Endings, SIGINT);
  sigaddset(&Endings, SIGTERM);
  // Under nohup it is ignored, and stays so.
  if (struct sigaction Now = {};
      sigaction(SIGHUP, nullptr, &Now) == 0 && Now.sa_handler != SIG_IGN)
    sigaddset(&Endings, SIGHUP);
  pthread_sigmask(SIG_BLOCK, &Endings, nullptr);
  signal(SIGPIPE, SIG_IGN);

  const Settings &Config = Given.Service;
  // gRPC offers no other way to make its socket private from the start.
  umask(0077);
  std::string SocketPath = socketFile(Config.Listen);
  if (!SocketPath.empty() && isTakenSocket(SocketPath))
    return absl::UnavailableError(Config.Listen + " is in use");
  if (Config.NoSandbox)
    spdlog::warn(
        "there is no sandbox: a request can do all that the daemon can");
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  ASSIGN_OR_RETURN(std::unique_ptr<Server> Running, Server::start(Config));
  if (Given.SocketGroup)
    RETURN_IF_ERROR(shareSocket(SocketPath, *Given.SocketGroup));
  if (!Config.Http.empty())
    spdlog::info("serving {}", Running->pages());
  spdlog::info("listening on {} tls={} tokens={}", Running->address(),
               !Config.Tls.Key.empty(), !Config.Tokens.isOpen());
  int Signal = 0;
  sigwait(&Endings, &Signal);
  // A terminal that closes can send two.
  sigdelset(&Endings, SIGHUP);
  drain(*Running, Given.DrainSeconds, Endings);
  return absl::OkStatus();
}

int main(int Count, char **Arguments) try {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("passblamed"));
  spdlog::set_pattern("%Y-%m-%dT%T.%e%z %l: %v");
  std::variant<DaemonOptions, int> Given = readOptions(Count, Arguments);
  if (const int *Status = std::get_if<int>(&Given))
    return *Status;
  absl::Status Served = serve(std::get<DaemonOptions>(Given));
  if (Served.ok())
    return 0;
  spdlog::error("{}", std::string(Served.message()));
  return absl::IsInvalidArgument(Served) ? 2 : 1;
} catch (const std::exception &Failure) {
  std::fprintf(stderr, "error: %s\n", Failure.what());
  return 1;
}
