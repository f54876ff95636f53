// passblame-reduce-test FILE: the test that llvm-reduce runs on each candidate.
//
// Starting opt, or anything that links gRPC, would be most of a reduction's
// time. So this only sends the file to the passblame that started llvm-reduce,
// over an inherited socket. That passblame asks a running worker.

#include "support/process/Socket.h"

#include <cstdint>
#include <fcntl.h>
#include <sys/sendfile.h>
#include <unistd.h>

int main(int Count, char **Arguments) {
  constexpr int Client = passblame::Socket::Inherited;
  int File = Count == 2 ? open(Arguments[1], O_RDONLY) : -1;
  if (File < 0)
    return 2;
  auto Size = static_cast<uint32_t>(lseek(File, 0, SEEK_END));
  if (write(Client, &Size, sizeof Size) < 0)
    return 2;
  for (off_t Sent = 0; Sent < Size;)
    if (sendfile(Client, File, &Sent, Size - Sent) <= 0)
      return 2;
  char Answer = 0;
  if (read(Client, &Answer, 1) != 1)
    return 2;
  return Answer == 'y' ? 0 : 1;
}
