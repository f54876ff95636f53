#ifndef PASSBLAME_SUPPORT_ADDRESS_H
#define PASSBLAME_SUPPORT_ADDRESS_H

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

inline bool isLoopback(const std::string &Address) {
  static const std::regex Form(R"((localhost|127(\.\d+){3}|\[::1\]):\d+)");
  return std::regex_match(Address, Form);
}

/// Whether no other machine can reach, or listen in on, a gRPC address.
inline bool isLocal(const std::string &Address) {
  return Address.starts_with("unix:") ||
         Address.starts_with("unix-abstract:") || isLoopback(Address);
}

/// The file of a unix: address, which may also be written unix:///PATH. Empty
/// for any other address.
inline std::string socketFile(const std::string &Address) {
  return Address.starts_with("unix:") ? Address.substr(Address.find(':') + 1)
                                      : "";
}

} // namespace passblame

#endif
