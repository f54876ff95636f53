#include "server/Peer.h"

#include "support/process/FileDescriptor.h"

#include <arpa/inet.h>
#include <gmock/gmock.h>

using namespace passblame;

static int portOf(const FileDescriptor &Bound) {
  sockaddr_in Address = {};
  socklen_t Size = sizeof Address;
  getsockname(Bound.fd(), reinterpret_cast<sockaddr *>(&Address), &Size);
  return ntohs(Address.sin_port);
}

// The kernel reports a socket that nobody holds any more as root's.
TEST(Peer, OnlyAnOpenConnectionHasAUser) {
  sockaddr_in Address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
  auto *Generic = reinterpret_cast<sockaddr *>(&Address);
  FileDescriptor Listener(socket(AF_INET, SOCK_STREAM, 0));
  ASSERT_EQ(bind(Listener.fd(), Generic, sizeof Address), 0);
  ASSERT_EQ(listen(Listener.fd(), 1), 0);
  Address.sin_port = htons(portOf(Listener));
  FileDescriptor Client(socket(AF_INET, SOCK_STREAM, 0));
  ASSERT_EQ(connect(Client.fd(), Generic, sizeof Address), 0);

  Endpoint From{"127.0.0.1", portOf(Client)}, To{"localhost", portOf(Listener)};
  EXPECT_TRUE(admitOwnUser(From, To).ok());
  shutdown(Client.fd(), SHUT_WR);
  EXPECT_TRUE(admitOwnUser(From, To).ok());
  Client = FileDescriptor();
  EXPECT_TRUE(absl::IsPermissionDenied(admitOwnUser(From, To)));
  // No connection has these ends, but a socket of ours listens at the first.
  EXPECT_TRUE(absl::IsPermissionDenied(
      admitOwnUser({"127.0.0.1", To.Port}, {"127.0.0.1", 1})));
}
