#ifndef PASSBLAME_SUPPORT_ADDRESS_H
#define PASSBLAME_SUPPORT_ADDRESS_H

#include <re2/re2.h>
#include <string>

namespace passblame {

inline constexpr const char *DefaultAddress = "127.0.0.1:50151";

/// Under this key, each call's trailing metadata has the URL of the pages.
inline constexpr const char *PagesKey = "passblame-pages";

/// Returns an address as gRPC spells it. A path stands for a Unix socket.
inline std::string grpcAddress(const std::string &Typed) {
  return Typed.starts_with('/') || Typed.starts_with("./") ? "unix:" + Typed
                                                           : Typed;
}

inline bool isLoopback(const std::string &Address) {
  static const RE2 Form(R"((localhost|127(\.\d+){3}|\[::1\]):\d+)",
                        RE2::Latin1);
  return RE2::FullMatch(Address, Form);
}

/// Whether no other machine can reach, or listen in on, a gRPC address.
inline bool isLocal(const std::string &Address) {
  return Address.starts_with("unix:") ||
         Address.starts_with("unix-abstract:") || isLoopback(Address);
}

/// Returns the file of a unix: address, which may also be written unix:///PATH.
/// It is empty for any other address.
inline std::string socketFile(const std::string &Address) {
  return Address.starts_with("unix:") ? Address.substr(Address.find(':') + 1)
                                      : "";
}

} // namespace passblame

#endif
