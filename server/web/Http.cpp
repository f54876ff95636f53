#include "server/web/Http.h"

#include "server/Metrics.h"
#include "server/Peer.h"
#include "server/web/Offer.h"
#include "server/web/Pages.h"
#include "server/web/Template.h"
#include "storage/Files.h"
#include "support/Address.h"
#include "support/text/Views.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <fmt/format.h>
#include <httplib.h>

namespace passblame::web {

using httplib::Request;
using httplib::Response;

static constexpr const char *HtmlType = "text/html; charset=utf-8";

static int httpStatus(const absl::Status &Why) {
  switch (Why.code()) {
  case absl::StatusCode::kInvalidArgument:
    return 400;
  case absl::StatusCode::kUnauthenticated:
    return 401;
  case absl::StatusCode::kPermissionDenied:
    return 403;
  case absl::StatusCode::kNotFound:
    return 404;
  default:
    return 500;
  }
}

static void refuse(const Site &From, Response &Out, const absl::Status &Why) {
  Out.status = httpStatus(Why);
  if (absl::IsUnauthenticated(Why))
    Out.set_header("WWW-Authenticate", "Basic realm=\"passblame\"");
  Out.set_content(errorPage(From, Why), HtmlType);
}

/// Another site can point a name of its own at loopback, and so read the pages
/// through a visitor's browser.
static bool isOwnHost(const std::string &Host, const Settings &Config) {
  std::string Name = absl::AsciiStrToLower(Host);
  return !isLoopback(Config.Http) ||
         (!Name.empty() && before(after(Config.Pages, "//"), "/") == Name) ||
         isLoopback(Name) || isLoopback(Name + ":80");
}

static absl::Status admit(const Request &In, const Settings &Config,
                          const Endpoint &Own) {
  constexpr size_t MaxHost = 300;
  if (!isOwnHost(In.get_header_value("Host").substr(0, MaxHost), Config))
    return absl::PermissionDeniedError(
        "this server accepts only localhost, or the host name in --http-url");
  if (Config.Tokens.isOpen() && isLoopback(Config.Http))
    return admitOwnUser({In.remote_addr, In.remote_port}, Own);
  // A browser sends the token as a password.
  std::string Authorization = In.get_header_value("Authorization"), Login;
  if (Authorization.starts_with("Basic ") &&
      absl::Base64Unescape(Authorization.substr(6), &Login))
    Authorization = "Bearer " + Login.substr(Login.find(':') + 1);
  if (!Config.Tokens.admit(Authorization, Role::Read).ok())
    return absl::UnauthenticatedError(
        "sign in with any name, and your token as the password");
  return absl::OkStatus();
}

static absl::StatusOr<Offer::Sender> openStored(Database &Db,
                                                const std::string &Hash) {
  RETURN_IF_ERROR(fileSize(Db, Hash).status());
  return
      [&Db, Hash](const TakeBytes &Take) { return readFile(Db, Hash, Take); };
}

static absl::StatusOr<Offer::Sender>
openOffered(const Site &From, const std::string &Id, const std::string &Name) {
  ASSIGN_OR_RETURN(Offer Offered, Offer::of(From, Id));
  return Offered.open(Name);
}

static void download(const Site &From, Response &Out, const std::string &Name,
                     const absl::StatusOr<Offer::Sender> &Send) {
  if (!Send.ok())
    return refuse(From, Out, Send.status());
  // A diff is for reading in the browser.
  bool IsDiff = Name.ends_with(".diff");
  if (!IsDiff)
    Out.set_header("Content-Disposition", "attachment");
  Out.set_chunked_content_provider(
      IsDiff ? "text/plain; charset=utf-8" : "application/octet-stream",
      [Send = *Send](size_t, httplib::DataSink &Sink) {
        // httplib takes an empty chunk for the end.
        absl::Status Sent = Send([&](std::string_view Bytes) {
          return Bytes.empty() || Sink.write(Bytes.data(), Bytes.size());
        });
        if (Sent.ok())
          Sink.done();
        return Sent.ok();
      });
}

/// httplib's own parser would cut `label=a=b` short.
static Parameters parameters(const Request &In) {
  using Pair = std::pair<std::string, std::string>;
  httplib::Params All;
  Pair Target = absl::StrSplit(In.target, absl::MaxSplits('?', 1));
  for (absl::string_view Each :
       absl::StrSplit(Target.second, '&', absl::SkipEmpty())) {
    Pair Parts = absl::StrSplit(Each, absl::MaxSplits('=', 1));
    httplib::detail::parse_query_text(
        Parts.first + "=" + absl::StrReplaceAll(Parts.second, {{"=", "%3D"}}),
        All);
  }
  return {All.begin(), All.end()};
}

static void answer(const Site &From, const Request &In, Response &Out) {
  if (In.method != "GET" && In.method != "HEAD") {
    Out.status = 405;
    return Out.set_header("Allow", "GET, HEAD");
  }
  // A proxy may pass the path of --http-url on, or take it off.
  std::string Path = In.path;
  if ((Path + "/").starts_with(From.Root))
    Path.erase(0, From.Root.size() - 1);
  if (Path == "/metrics")
    return Out.set_content(metrics::expose(), "text/plain; version=0.0.4");

  std::vector<std::string> Parts = absl::StrSplit(Path, '/', absl::SkipEmpty());
  if (Parts.size() > 1 && Parts[0] == "files")
    return download(From, Out, "", openStored(From.Db, Parts[1]));
  if (Parts.size() == 3 && Parts[0] == "findings")
    return download(From, Out, Parts[2], openOffered(From, Parts[1], Parts[2]));
  HtmlPage Page = servePage(From, Path, parameters(In));
  if (!Page.Mistake.ok())
    Out.status = httpStatus(Page.Mistake);
  Out.set_content(Page.Html, HtmlType);
}

Http::Http() = default;

Http::~Http() {
  if (Listener)
    Listener->stop();
}

absl::StatusOr<std::string> Http::listen(const Settings &Config, Database &Db,
                                         Workers &Toolchains) {
  std::optional<Endpoint> Own = readEndpoint(Config.Http);
  if (!Own)
    return absl::InvalidArgumentError("--http takes HOST:PORT");
  bool HasTls = !Config.Tls.Key.empty();
  Listener = HasTls
                 ? std::make_unique<httplib::SSLServer>(
                       Config.Tls.Certificate.c_str(), Config.Tls.Key.c_str())
                 : std::make_unique<httplib::Server>();
  if (!Listener->is_valid())
    return absl::UnavailableError(
        "the TLS certificate and key are not a pair of PEM files");
  // The default would share the port with a second daemon.
  Listener->set_socket_options([](int Fd) {
    int Yes = 1;
    setsockopt(Fd, SOL_SOCKET, SO_REUSEADDR, &Yes, sizeof Yes);
  });
  Listener->set_tcp_nodelay(true);
  Listener->set_keep_alive_timeout(1);
  Listener->set_default_headers(
      {{"Content-Security-Policy",
        contentSecurityPolicy() + "; frame-ancestors 'none'"},
       {"X-Content-Type-Options", "nosniff"},
       {"Referrer-Policy", "no-referrer"},
       {"Cache-Control", "no-store"}});
  if (Own->Port == 0)
    Own->Port = Listener->bind_to_any_port(Own->Host);
  else if (!Listener->bind_to_port(Own->Host, Own->Port))
    Own->Port = -1;
  if (Own->Port < 0)
    return absl::UnavailableError("cannot listen on " + Config.Http);

  std::string Prefix(after(after(Config.Pages, "//"), "/"));
  Site From{Db, Toolchains, Prefix.empty() ? "/" : "/" + Prefix + "/"};
  // httplib's routes would match regular expressions, and read the body first.
  Listener->set_pre_routing_handler(
      [Config, Own = *Own, From](const Request &In, Response &Out) {
        // httplib's brotli takes longer than making any page, and httplib does
        // not check a requested range.
        auto &Plain = const_cast<Request &>(In);
        Plain.headers.erase("Accept-Encoding");
        Plain.ranges.clear();
        if (absl::Status Admitted = admit(In, Config, Own); Admitted.ok())
          answer(From, In, Out);
        else
          refuse(From, Out, Admitted);
        return httplib::Server::HandlerResponse::Handled;
      });

  Thread = std::jthread([this] { Listener->listen_after_bind(); });
  // stop() has no effect until the listener runs.
  while (!Listener->is_running())
    std::this_thread::yield();

  std::array<char, 256> Machine{};
  gethostname(Machine.data(), Machine.size() - 1);
  bool IsAnyHost = Own->Host == "0.0.0.0" || Own->Host == "::";
  return fmt::format("http{}://{}:{}", HasTls ? "s" : "",
                     IsAnyHost ? Machine.data()
                               : Config.Http.substr(0, Config.Http.rfind(':')),
                     Own->Port);
}

} // namespace passblame::web
