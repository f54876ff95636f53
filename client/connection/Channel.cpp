#include "client/connection/Channel.h"

#include "client/base/Files.h"
#include "client/base/Terminal.h"
#include "server/GrpcStatus.h"
#include "support/Address.h"
#include "support/process/Interruption.h"

#include <absl/strings/ascii.h>
#include <fmt/format.h>
#include <grpcpp/grpcpp.h>
#include <random>
#include <thread>
#include <unistd.h>

namespace passblame {

static std::string valueOrEnv(const std::string &Value, const char *Name) {
  const char *Default = std::getenv(Name);
  return Value.empty() && Default ? Default : Value;
}

static absl::StatusOr<std::string> readToken(const std::string &File) {
  absl::StatusOr<std::string> Text =
      File.empty() ? valueOrEnv("", "PASSBLAME_TOKEN") : readText(File);
  // Someone may have typed a token in place of the file's name.
  if (!Text.ok())
    return absl::InvalidArgumentError(
        "the file of --token-file cannot be read as UTF-8");
  std::string Token(absl::StripAsciiWhitespace(*Text));
  if (!std::ranges::all_of(Token, absl::ascii_isgraph))
    return absl::InvalidArgumentError(
        "a token is one word of ASCII, without its role and name");
  return Token;
}

static constexpr std::string_view TlsScheme = "grpcs://";

static bool usesTls(const ServiceLocation &Location) {
  return Location.Server.starts_with(TlsScheme) || !Location.CaFile.empty();
}

absl::Status Channel::connect() {
  std::string CaFile = valueOrEnv(Location.CaFile, "PASSBLAME_CA_CERT");
  bool HasScheme = Location.Server.starts_with(TlsScheme);
  bool HasTls = usesTls(Location);
  std::string Address =
      grpcAddress(Location.Server.substr(HasScheme ? TlsScheme.size() : 0));
  if (Address.starts_with("http://") || Address.starts_with("https://"))
    return absl::InvalidArgumentError(
        "the server is HOST:PORT or, with TLS, grpcs://HOST:PORT, not the "
        "address of its web pages");
  // gRPC would report a lack of permission as a daemon that is away.
  if (std::string Path = socketFile(Address);
      !Path.empty() && access(Path.c_str(), W_OK) != 0 && errno == EACCES)
    return absl::PermissionDeniedError(
        "you may not use the socket " + Path +
        "; its owner can share it with a group of yours, with passblamed "
        "--socket-group");
  ASSIGN_OR_RETURN(Token, readToken(Location.TokenFile));
  if (!Token.empty() && !HasTls && !isLocal(Address) && !Location.IsInsecure)
    return absl::InvalidArgumentError(
        fmt::format("the token would travel unencrypted; write grpcs://{}, or "
                    "pass --insecure",
                    Address));
  grpc::SslCredentialsOptions Tls;
  if (HasTls && !CaFile.empty()) {
    ASSIGN_OR_RETURN(Tls.pem_root_certs, readText(CaFile));
    if (Tls.pem_root_certs.find("-----BEGIN CERTIFICATE") == std::string::npos)
      return absl::InvalidArgumentError(CaFile + " is not a PEM certificate");
  }

  grpc::ChannelArguments Arguments;
  // CI machines often set http_proxy, for which this traffic is not meant.
  Arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
  Arguments.SetInt(GRPC_ARG_INITIAL_RECONNECT_BACKOFF_MS, 100);
  Arguments.SetInt(GRPC_ARG_MAX_RECONNECT_BACKOFF_MS, 1000);
  // Pings detect a daemon whose machine is gone. It refuses more frequent ones.
  Arguments.SetInt(GRPC_ARG_KEEPALIVE_TIME_MS, 360'000);
  Arguments.SetMaxReceiveMessageSize(-1);
  Service = v1::Passblame::NewStub(grpc::CreateCustomChannel(
      Address,
      HasTls ? grpc::SslCredentials(Tls) : grpc::InsecureChannelCredentials(),
      Arguments));
  return absl::OkStatus();
}

absl::Status Channel::open(const ServiceLocation &Where) {
  Location = Where;
  if (!Location.Server.empty())
    return connect();
  Settings Config{.Database = Location.Database,
                  .Slots = Location.Jobs,
                  .NoSandbox = Location.NoSandbox,
                  .NeedsDatabase = Location.NeedsDatabase};
  if (const char *Folder = std::getenv("PASSBLAME_WORKER_DIR"))
    Config.WorkerFolders.emplace_back(Folder);
  ASSIGN_OR_RETURN(Embedded, Server::start(Config));
  Service = v1::Passblame::NewStub(Embedded->inProcessChannel());
  return absl::OkStatus();
}

absl::Status Channel::attempt(const Try &Call, bool &WasAnswered) const {
  grpc::ClientContext Context;
  if (!Token.empty())
    Context.AddMetadata("authorization", "Bearer " + Token);
  grpc::Status Status = Call(*Service, Context, WasAnswered);
  for (const auto &[Key, Value] : Context.GetServerTrailingMetadata())
    if (std::scoped_lock Lock(PagesMutex); Key == PagesKey)
      Pages.assign(Value.data(), Value.size());
  return fromGrpc(Status, Context);
}

std::string Channel::pages() const {
  std::scoped_lock Lock(PagesMutex);
  return Pages;
}

absl::Status Channel::explain(const absl::Status &Failure) const {
  if (absl::IsUnavailable(Failure))
    return absl::UnavailableError(fmt::format(
        "cannot reach passblamed at {} ({}); start it, {}, or "
        "check without --server and PASSBLAME_SERVER",
        Location.Server, std::string(Failure.message()),
        usesTls(Location) ? "name its certificate's authority with --ca-cert"
                          : "write grpcs:// if it has TLS"));
  if (absl::IsUnimplemented(Failure))
    return absl::UnavailableError(
        Location.Server + " is not a passblamed that knows this command");
  return isBusy(Failure) ? absl::UnavailableError(Failure.message()) : Failure;
}

absl::Status Channel::once(const Try &Call) const {
  bool WasAnswered = false;
  return explain(attempt(Call, WasAnswered));
}

absl::Status Channel::withRetries(const Try &Call) const {
  using namespace std::chrono_literals;
  using Clock = std::chrono::steady_clock;
  std::optional<Clock::time_point> FirstFailure;
  bool HasWarned = false;
  for (std::chrono::duration<double> Pause = 50ms;;
       Pause = std::min<decltype(Pause)>(Pause * 2, 2s)) {
    bool WasAnswered = false;
    absl::Status Status = attempt(Call, WasAnswered);
    if (!FirstFailure || WasAnswered) {
      FirstFailure = Clock::now();
      Pause = 50ms;
    }
    // A daemon that stops cancels the calls that are left.
    if (absl::IsCancelled(Status) && !Embedded)
      Status = absl::UnavailableError("it ended the call");
    std::chrono::duration<double> Spent = Clock::now() - *FirstFailure;
    bool MayRecover =
        !Embedded && (absl::IsUnavailable(Status) || isBusy(Status));
    if (!MayRecover || Spent.count() >= Location.RetrySeconds ||
        wasInterrupted())
      return explain(Status);
    if (Spent > 1s && !std::exchange(HasWarned, true))
      StatusLine().say(fmt::format("trying for up to {} s (--retry): {}",
                                   Location.RetrySeconds,
                                   std::string(explain(Status).message())));
    // Clients that lost the daemon together must not return together.
    std::random_device Random;
    std::this_thread::sleep_for(
        Pause * std::uniform_real_distribution(0.5, 1.0)(Random));
  }
}

} // namespace passblame
