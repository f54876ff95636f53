// passblamed

#include "proto/Address.h"
#include "server/Server.h"

#include <CLI/CLI.hpp>
#include <csignal>
#include <regex>
#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

using namespace passblame;

static bool isLocal(const std::string &Address) {
  return std::regex_match(
      Address,
      std::regex(
          R"(unix(-abstract)?:.+|(localhost|127(\.\d+){3}|\[::1\]):\d+)"));
}

/// gRPC would replace the socket of a daemon that is still running.
static bool isTakenSocket(const std::string &Address) {
  if (!Address.starts_with("unix:"))
    return false;
  sockaddr_un Peer = {.sun_family = AF_UNIX};
  Address.copy(Peer.sun_path, sizeof Peer.sun_path - 1, Address.find(':') + 1);
  int Probe = socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0);
  bool Answers =
      connect(Probe, reinterpret_cast<sockaddr *>(&Peer), sizeof Peer) == 0;
  close(Probe);
  return Answers;
}

static int serve(const Settings &Config) {
  // Threads inherit the mask, so this comes before the first of them.
  sigset_t Endings;
  sigemptyset(&Endings);
  sigaddset(&Endings, SIGINT);
  sigaddset(&Endings, SIGTERM);
  pthread_sigmask(SIG_BLOCK, &Endings, nullptr);
  signal(SIGPIPE, SIG_IGN);

  auto Running = isTakenSocket(Config.Listen)
                     ? absl::UnavailableError(Config.Listen + " is in use")
                     : Server::start(Config);
  if (!Running.ok()) {
    spdlog::error("{}", std::string(Running.status().message()));
    return 1;
  }
  spdlog::info("listening on {}", (*Running)->address());
  int Signal = 0;
  sigwait(&Endings, &Signal);
  spdlog::info("stopping; unfinished jobs run after the next start");
  return 0;
}

int main(int Count, char **Arguments) try {
  Settings Config{.Listen = DefaultAddress};
  bool IsInsecure = false;
  CLI::App App("Serves passblame over gRPC.", "passblamed");
  App.set_version_flag("--version", "passblamed " PASSBLAME_VERSION);
  App.add_option("--listen", Config.Listen, "HOST:PORT, or unix:PATH")
      ->type_name("ADDRESS")
      ->capture_default_str();
  App.add_option("--db", Config.Database,
                 "The database (default: under $XDG_DATA_HOME)")
      ->type_name("FILE");
  App.add_option("--jobs", Config.Slots, "Jobs at once (default: one per core)")
      ->check(CLI::Range(1, 1024));
  App.add_option("--worker-dir", Config.WorkerFolders,
                 "A further folder of passblame-worker-NAME programs")
      ->type_name("DIR")
      ->envname("PASSBLAME_WORKER_DIR");
  App.add_option("--allow-plugin", Config.AllowedPlugins,
                 "A pass plugin that requests may load")
      ->check(CLI::ExistingFile);
  App.add_flag("--insecure", IsInsecure,
               "Allow an address that other machines can reach");
  App.footer("Example:\n  passblamed --listen unix:/run/passblame.sock --db "
             "results.db");
  try {
    App.parse(Count, Arguments);
  } catch (const CLI::ParseError &Wrong) {
    return App.exit(Wrong) ? 2 : 0;
  }

  spdlog::set_default_logger(spdlog::stderr_logger_mt("passblamed"));
  spdlog::set_pattern("%Y-%m-%dT%T.%e %l: %v");
  Config.Listen = grpcAddress(Config.Listen);
  if (Config.Listen.empty() || (!isLocal(Config.Listen) && !IsInsecure)) {
    spdlog::error(
        "'{}' is not a loopback HOST:PORT or a Unix socket. Whoever "
        "reaches the daemon can read and submit jobs; pass --insecure "
        "to listen there anyway",
        Config.Listen);
    return 2;
  }
  return serve(Config);
} catch (const std::exception &Failure) {
  std::fprintf(stderr, "error: %s\n", Failure.what());
  return 1;
}
