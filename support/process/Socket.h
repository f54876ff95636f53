#ifndef PASSBLAME_SUPPORT_PROCESS_SOCKET_H
#define PASSBLAME_SUPPORT_PROCESS_SOCKET_H

#include "support/process/FileDescriptor.h"

#include <cstddef>
#include <cstdint>
#include <ctime>
#include <string>
#include <string_view>

namespace google::protobuf {
class MessageLite;
} // namespace google::protobuf

namespace passblame {

/// The size of the pieces in which files are sent and stored.
inline constexpr size_t ChunkSize = size_t{1} << 20;

/// One end of a stream that carries length-prefixed messages and raw bytes.
/// Calls block, and return false once the other end is gone.
class Socket : public FileDescriptor {
public:
  /// The descriptor at which a child process finds the socket to its parent.
  static constexpr int Inherited = 3;

  using FileDescriptor::FileDescriptor;

  /// Returns two connected ends, both closed on exec. On failure neither works.
  static std::pair<Socket, Socket> pair();

  /// From now on, a call also fails once nothing has moved for this long.
  void setTimeout(time_t Seconds) const;
  bool send(const google::protobuf::MessageLite &Message) const;
  /// \p MaxSize keeps a sandboxed job from making its reader allocate too much.
  bool receive(google::protobuf::MessageLite &Message,
               uint32_t MaxSize = uint32_t{1} << 30) const;
  /// Reads a 32-bit size, and then that many bytes.
  bool receiveFrame(std::string &Bytes, uint32_t MaxSize = UINT32_MAX) const;
  bool sendBytes(std::string_view Bytes) const;
  bool receiveBytes(std::string &Bytes, size_t Size) const;
};

} // namespace passblame

#endif
