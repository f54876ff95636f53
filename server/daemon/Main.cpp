// The entry point of passblamed.

#include "server/Server.h"
#include "server/daemon/Options.h"
#include "support/Address.h"
#include "support/process/FileDescriptor.h"
#include "support/process/Interruption.h"

#include <csignal>
#include <cstring>
#include <grpcpp/ext/proto_server_reflection_plugin.h>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

using namespace passblame;

/// gRPC would replace the socket of a daemon that is still running.
static bool isSocketInUse(const std::string &Path) {
  sockaddr_un Peer = {.sun_family = AF_UNIX};
  Path.copy(Peer.sun_path, sizeof Peer.sun_path - 1);
  FileDescriptor Probe(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
  return connect(Probe.fd(), reinterpret_cast<sockaddr *>(&Peer),
                 sizeof Peer) == 0;
}

static absl::Status shareSocket(const std::string &Path, gid_t Group) {
  if (lchown(Path.c_str(), -1, Group) == 0 && chmod(Path.c_str(), 0660) == 0)
    return absl::OkStatus();
  return absl::InternalError(fmt::format("cannot give {} to --socket-group: {}",
                                         Path, std::strerror(errno)));
}

/// Waits up to \p Seconds for the running jobs, or until a second signal.
static void drain(Server &Running, unsigned Seconds, const sigset_t &Signals) {
  auto End = std::chrono::steady_clock::now() + std::chrono::seconds(Seconds);
  const timespec Pause = {.tv_nsec = 20'000'000};
  Running.drain();
  spdlog::info(
      "stopping; running jobs have {} s, and the rest run after the next start",
      Seconds);
  while (!Running.drain() && std::chrono::steady_clock::now() < End &&
         sigtimedwait(&Signals, nullptr, &Pause) < 0)
    ;
}

static absl::Status serve(const DaemonOptions &Options) {
  // Threads inherit the mask, so this comes before the first of them.
  sigset_t Signals;
  sigemptyset(&Signals);
  for (int Signal : stopSignals())
    sigaddset(&Signals, Signal);
  pthread_sigmask(SIG_BLOCK, &Signals, nullptr);
  signal(SIGPIPE, SIG_IGN);

  const Settings &Config = Options.Service;
  // gRPC offers no other way to make its socket private from the start.
  umask(0077);
  std::string SocketPath = socketFile(Config.Listen);
  if (!SocketPath.empty() && isSocketInUse(SocketPath))
    return absl::UnavailableError(Config.Listen + " is in use");
  if (Config.NoSandbox)
    spdlog::warn(
        "there is no sandbox: a request can do all that the daemon can");
  grpc::reflection::InitProtoReflectionServerBuilderPlugin();
  ASSIGN_OR_RETURN(std::unique_ptr<Server> Running, Server::start(Config));
  if (Options.SocketGroup)
    RETURN_IF_ERROR(shareSocket(SocketPath, *Options.SocketGroup));
  if (!Config.Http.empty())
    spdlog::info("serving {}", Running->pages());
  spdlog::info("listening on {} tls={} tokens={}", Running->address(),
               !Config.Tls.Key.empty(), !Config.Tokens.isOpen());
  int Signal = 0;
  sigwait(&Signals, &Signal);
  // A terminal that closes can send SIGHUP twice.
  sigdelset(&Signals, SIGHUP);
  drain(*Running, Options.DrainSeconds, Signals);
  return absl::OkStatus();
}

int main(int Count, char **Arguments) try {
  spdlog::set_default_logger(spdlog::stderr_logger_mt("passblamed"));
  spdlog::set_pattern("%Y-%m-%dT%T.%e%z %l: %v");
  std::variant<DaemonOptions, int> Options = readOptions(Count, Arguments);
  if (const int *Status = std::get_if<int>(&Options))
    return *Status;
  absl::Status Served = serve(std::get<DaemonOptions>(Options));
  if (Served.ok())
    return 0;
  spdlog::error("{}", std::string(Served.message()));
  return absl::IsInvalidArgument(Served) ? 2 : 1;
} catch (const std::exception &Failure) {
  std::fprintf(stderr, "error: %s\n", Failure.what());
  return 1;
}
