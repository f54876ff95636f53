#include "server/Peer.h"

#include "support/process/FileDescriptor.h"

#include <arpa/inet.h>
#include <cstring>
#include <fmt/format.h>
#include <linux/inet_diag.h>
#include <linux/netlink.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <re2/re2.h>

namespace passblame {

std::optional<Endpoint> readEndpoint(const std::string &Address) {
  static const RE2 Form(R"((?:\[(.+)\]|([^:]+)):(\d{1,5}))");
  std::string Bracketed, Bare;
  int Port = 0;
  if (!RE2::FullMatch(Address, Form, &Bracketed, &Bare, &Port) ||
      Port > UINT16_MAX)
    return std::nullopt;
  return Endpoint{Bracketed + Bare, Port};
}

namespace {

struct DiagRequest {
  nlmsghdr Header;
  inet_diag_req_v2 Wanted;
};

struct DiagReply {
  nlmsghdr Header;
  union {
    inet_diag_msg Found;
    nlmsgerr Failure;
  };
};

} // namespace

/// Asks the kernel who owns the socket at \p From that is connected to \p To.
static absl::StatusOr<uid_t> userOf(const Endpoint &From, const Endpoint &To) {
  int Family = From.Host.find(':') == std::string::npos ? AF_INET : AF_INET6;
  DiagRequest Request = {{.nlmsg_len = sizeof Request,
                          .nlmsg_type = SOCK_DIAG_BY_FAMILY,
                          .nlmsg_flags = NLM_F_REQUEST},
                         {.sdiag_family = static_cast<uint8_t>(Family),
                          .sdiag_protocol = IPPROTO_TCP}};
  inet_diag_sockid &Id = Request.Wanted.id;
  Id.idiag_sport = htons(From.Port);
  Id.idiag_dport = htons(To.Port);
  Id.idiag_cookie[0] = Id.idiag_cookie[1] = INET_DIAG_NOCOOKIE;
  if (inet_pton(Family, From.Host.c_str(), Id.idiag_src) != 1 ||
      inet_pton(Family, To.Host.c_str(), Id.idiag_dst) != 1)
    return absl::UnknownError("its address cannot be read");

  FileDescriptor Kernel(
      socket(AF_NETLINK, SOCK_DGRAM | SOCK_CLOEXEC, NETLINK_SOCK_DIAG));
  DiagReply Reply = {};
  if (!Kernel.isOpen() || send(Kernel.fd(), &Request, sizeof Request, 0) < 0 ||
      recv(Kernel.fd(), &Reply, sizeof Reply, MSG_DONTWAIT) < 0)
    return absl::UnknownError(std::strerror(errno));
  if (Reply.Header.nlmsg_type != SOCK_DIAG_BY_FAMILY)
    return absl::UnknownError(std::strerror(-Reply.Failure.error));
  // A closed socket is reported as root's. Once it is gone, the kernel reports
  // whatever listens on its port.
  if (Reply.Found.idiag_inode == 0 || Reply.Found.idiag_state == TCP_LISTEN)
    return absl::UnknownError("the connection is closed");
  return Reply.Found.idiag_uid;
}

absl::Status admitOwnUser(const Endpoint &Peer, Endpoint Listener) {
  if (Listener.Host == "localhost")
    Listener.Host =
        Peer.Host.find(':') == std::string::npos ? "127.0.0.1" : "::1";
  absl::StatusOr<uid_t> User = userOf(Peer, Listener);
  if (!User.ok())
    return absl::PermissionDeniedError(fmt::format(
        "passblame cannot tell which user is calling ({}), so it needs tokens "
        "(passblamed --token-file) or a Unix socket",
        std::string(User.status().message())));
  if (*User == geteuid() || *User == 0)
    return absl::OkStatus();
  return absl::PermissionDeniedError(fmt::format(
      "this passblame lets in only its own user (uid {}) and root; ask that "
      "user to run passblamed with --token-file, and to give you a token",
      geteuid()));
}

} // namespace passblame
