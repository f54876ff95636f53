// passblame-reduce-test FILE: the test that llvm-reduce runs on each candidate.
//
// Starting opt, or anything that links gRPC, would be most of a reduction's
// time. So this only asks the passblame that listens in the current folder, and
// that asks a worker which is running already.

#include <cstring>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

int main(int Count, char **Arguments) {
  sockaddr_un Address = {AF_UNIX, "socket"};
  int Client = socket(AF_UNIX, SOCK_SEQPACKET, 0);
  char Answer = 0;
  if (Count != 2 ||
      connect(Client, reinterpret_cast<sockaddr *>(&Address), sizeof Address) ||
      write(Client, Arguments[1], std::strlen(Arguments[1])) < 0 ||
      read(Client, &Answer, 1) != 1)
    return 2;
  return Answer == 'y' ? 0 : 1;
}
