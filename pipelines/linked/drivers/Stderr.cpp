#include "pipelines/linked/drivers/Stderr.h"

#include "support/process/Socket.h"

#include <sys/mman.h>
#include <unistd.h>

namespace passblame {

std::string readWrittenBytes(const Socket &File) {
  off_t Size = lseek(File.fd(), 0, SEEK_CUR);
  lseek(File.fd(), 0, SEEK_SET);
  std::string Bytes;
  File.receiveBytes(Bytes, std::max<off_t>(Size, 0));
  return Bytes;
}

std::string captureStderr(llvm::function_ref<void()> Body) {
  FileDescriptor Saved(dup(STDERR_FILENO));
  Socket File(memfd_create("stderr", 0));
  dup2(File.fd(), STDERR_FILENO);
  Body();
  dup2(Saved.fd(), STDERR_FILENO);

  return readWrittenBytes(File);
}

} // namespace passblame
