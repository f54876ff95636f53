#ifndef PASSBLAME_SUPPORT_PROCESS_SOCKET_H
#define PASSBLAME_SUPPORT_PROCESS_SOCKET_H

#include <cstddef>
#include <cstdint>
#include <ctime>
#include <string>
#include <string_view>
#include <utility>

namespace google::protobuf {
class MessageLite;
} // namespace google::protobuf

namespace passblame {

/// The size of the pieces in which files are sent and stored.
inline constexpr size_t ChunkSize = size_t{1} << 20;

/// One end of a stream that carries length-prefixed messages and raw bytes.
/// Calls block, and return false once the other end is gone.
class Socket {
public:
  /// Where a child process finds the socket to its parent.
  static constexpr int Inherited = 3;

  explicit Socket(int Fd = -1) : Fd(Fd) {}
  Socket(Socket &&Other) noexcept : Fd(std::exchange(Other.Fd, -1)) {}
  Socket &operator=(Socket &&Other) noexcept {
    std::swap(Fd, Other.Fd);
    return *this;
  }
  ~Socket();

  /// Two connected ends, both closed on exec. On failure neither works.
  static std::pair<Socket, Socket> pair();

  int fd() const { return Fd; }
  /// From now on, a call also fails once nothing has moved for this long.
  void setPatience(time_t Seconds) const;
  bool send(const google::protobuf::MessageLite &Message) const;
  /// A sandboxed job must not make its reader allocate any amount.
  bool receive(google::protobuf::MessageLite &Message,
               uint32_t MaxSize = uint32_t{1} << 30) const;
  bool sendBytes(std::string_view Bytes) const;
  bool receiveBytes(std::string &Bytes, size_t Size) const;

private:
  int Fd;
};

} // namespace passblame

#endif
