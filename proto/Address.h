#ifndef PASSBLAME_PROTO_ADDRESS_H
#define PASSBLAME_PROTO_ADDRESS_H

#include <regex>
#include <string>

namespace passblame {

inline constexpr const char *DefaultAddress = "127.0.0.1:50151";

/// In the trailing metadata of each call: where the daemon serves pages.
inline constexpr const char *PagesKey = "passblame-pages";

/// An address as gRPC spells it. A path stands for a Unix socket.
inline std::string grpcAddress(const std::string &Typed) {
  return Typed.starts_with('/') || Typed.starts_with("./") ? "unix:" + Typed
                                                           : Typed;
}

/// Whether no other machine can reach, or listen in on, a gRPC address.
inline bool isLocal(const std::string &Address) {
  static const std::regex Local(
      R"(unix(-abstract)?:.+|(localhost|127(\.\d+){3}|\[::1\]):\d+)");
  return std::regex_match(Address, Local);
}

} // namespace passblame

#endif
