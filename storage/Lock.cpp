#include "storage/Lock.h"

#include <fcntl.h>
#include <random>

namespace passblame {

static struct flock rangeOf(OwnerId Byte, short Type) {
  return {.l_type = Type, .l_whence = SEEK_SET, .l_start = Byte, .l_len = 1};
}

std::optional<Lock> Lock::take(const std::string &Database, OwnerId Byte,
                               Mode How) {
  bool IsShared = How == WaitShared;
  int Flags = (IsShared ? O_RDONLY : O_RDWR) | O_CLOEXEC;
  Lock Taken(open((Database + "-locks").c_str(), Flags), Byte);
  struct flock Range = rangeOf(Byte, IsShared ? F_RDLCK : F_WRLCK);
  int Command = How == DoNotWait ? F_OFD_SETLK : F_OFD_SETLKW;
  if (!Taken.File.isOpen() || fcntl(Taken.File.fd(), Command, &Range) != 0)
    return std::nullopt;
  return Taken;
}

std::optional<Lock> Lock::takeUnused(const std::string &Database) {
  static thread_local std::random_device Random;
  std::uniform_int_distribution<OwnerId> Any(NoOwner + 1, OwnerId{1} << 62);
  return take(Database, Any(Random), DoNotWait);
}

bool Lock::isHeld(OwnerId Other) const {
  struct flock Range = rangeOf(Other, F_WRLCK);
  return Other == Byte || fcntl(File.fd(), F_OFD_GETLK, &Range) != 0 ||
         Range.l_type != F_UNLCK;
}

} // namespace passblame
