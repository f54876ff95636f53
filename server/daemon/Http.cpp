#include "server/daemon/Http.h"

#include "server/Metrics.h"

#include <httplib.h>

namespace passblame {

Http::Http() = default;

Http::~Http() {
  if (Listener)
    Listener->stop();
}

absl::StatusOr<std::string> Http::listen(const std::string &Address,
                                         const Settings &Config) {
  std::smatch Parts;
  if (!std::regex_match(Address, Parts,
                        std::regex(R"((\[(.+)\]|[^:]+):(\d{1,5}))")) ||
      std::stoi(Parts[3]) > UINT16_MAX)
    return absl::InvalidArgumentError("--http takes HOST:PORT");
  Listener = Config.Tls.Key.empty()
                 ? std::make_unique<httplib::Server>()
                 : std::make_unique<httplib::SSLServer>(
                       Config.Tls.Certificate.c_str(), Config.Tls.Key.c_str());
  // The default would share the port with a second daemon.
  Listener->set_socket_options([](int Fd) {
    int Yes = 1;
    setsockopt(Fd, SOL_SOCKET, SO_REUSEADDR, &Yes, sizeof Yes);
  });
  Listener->set_payload_max_length(0);
  Listener->set_keep_alive_timeout(1);
  Listener->set_pre_routing_handler([Tokens = Config.Tokens](
                                        const httplib::Request &In,
                                        httplib::Response &Out) {
    absl::Status Admitted =
        Tokens.admit(In.get_header_value("Authorization"), Role::Read).status();
    if (Admitted.ok())
      return httplib::Server::HandlerResponse::Unhandled;
    Out.status = 401;
    Out.set_header("WWW-Authenticate", "Bearer");
    return httplib::Server::HandlerResponse::Handled;
  });
  Listener->Get(
      "/metrics", [](const httplib::Request &, httplib::Response &Out) {
        Out.set_content(metrics::expose(), "text/plain; version=0.0.4");
      });

  std::string Host = Parts[Parts[2].matched ? 2 : 1];
  int Port = std::stoi(Parts[3]);
  if (Port ? !Listener->bind_to_port(Host, Port)
           : (Port = Listener->bind_to_any_port(Host)) < 0)
    return absl::UnavailableError("cannot listen on " + Address);
  Thread = std::jthread([this] { Listener->listen_after_bind(); });
  // Until then, stop() would do nothing.
  while (!Listener->is_running())
    std::this_thread::yield();
  return Parts.str(1) + ":" + std::to_string(Port);
}

} // namespace passblame
