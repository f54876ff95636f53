#include "support/process/Socket.h"

#include <array>
#include <cerrno>
#include <cstdint>
#include <cstring>
#include <google/protobuf/message_lite.h>
#include <sys/socket.h>
#include <unistd.h>

namespace passblame {

std::pair<Socket, Socket> Socket::pair() {
  std::array<int, 2> Fds{-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Fds.data());
  return {Socket(Fds[0]), Socket(Fds[1])};
}

void Socket::setTimeout(time_t Seconds) const {
  timeval Timeout = {.tv_sec = Seconds};
  for (int Option : {SO_RCVTIMEO, SO_SNDTIMEO})
    setsockopt(fd(), SOL_SOCKET, Option, &Timeout, sizeof Timeout);
}

bool Socket::send(const google::protobuf::MessageLite &Message) const {
  std::string Frame(sizeof(uint32_t), '\0');
  if (!Message.AppendToString(&Frame))
    return false;
  uint32_t Size = Frame.size() - sizeof Size;
  std::memcpy(Frame.data(), &Size, sizeof Size);
  return sendBytes(Frame);
}

bool Socket::receive(google::protobuf::MessageLite &Message,
                     uint32_t MaxSize) const {
  std::string Bytes;
  return receiveFrame(Bytes, MaxSize) && Message.ParseFromString(Bytes);
}

bool Socket::receiveFrame(std::string &Bytes, uint32_t MaxSize) const {
  uint32_t Size = 0;
  if (!receiveBytes(Bytes, sizeof Size))
    return false;
  std::memcpy(&Size, Bytes.data(), sizeof Size);
  return Size <= MaxSize && receiveBytes(Bytes, Size);
}

bool Socket::sendBytes(std::string_view Bytes) const {
  while (!Bytes.empty()) {
    ssize_t Sent = ::send(fd(), Bytes.data(), Bytes.size(), MSG_NOSIGNAL);
    if (Sent >= 0)
      Bytes.remove_prefix(Sent);
    else if (errno != EINTR)
      return false;
  }
  return true;
}

bool Socket::receiveBytes(std::string &Bytes, size_t Size) const {
  Bytes.resize(Size);
  for (size_t Done = 0; Done < Size;) {
    ssize_t Read = read(fd(), Bytes.data() + Done, Size - Done);
    if (Read > 0)
      Done += Read;
    else if (Read == 0 || errno != EINTR)
      return false;
  }
  return true;
}

} // namespace passblame
