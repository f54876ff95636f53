#ifndef PASSBLAME_SUPPORT_PROCESS_FILEDESCRIPTOR_H
#define PASSBLAME_SUPPORT_PROCESS_FILEDESCRIPTOR_H

#include <unistd.h>
#include <utility>

namespace passblame {

/// Owns a file descriptor, and closes it. A negative number stands for none.
class FileDescriptor {
public:
  explicit FileDescriptor(int Fd = -1) : Fd(Fd) {}
  FileDescriptor(FileDescriptor &&Other) noexcept
      : Fd(std::exchange(Other.Fd, -1)) {}
  FileDescriptor &operator=(FileDescriptor &&Other) noexcept {
    std::swap(Fd, Other.Fd);
    return *this;
  }
  ~FileDescriptor() {
    if (isOpen())
      close(Fd);
  }

  int fd() const { return Fd; }
  bool isOpen() const { return Fd >= 0; }

private:
  int Fd;
};

} // namespace passblame

#endif
