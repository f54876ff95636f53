#ifndef PASSBLAME_STORAGE_LOCK_H
#define PASSBLAME_STORAGE_LOCK_H

#include "support/process/FileDescriptor.h"

#include <cstdint>
#include <optional>
#include <string>

namespace passblame {

/// A byte of a database's "-locks" file. Whoever runs a job, a shard or an
/// upload holds one, and stores its number with that work. So all can see when
/// the work is abandoned, even if nothing could be written at its end.
using OwnerId = int64_t;

/// Held by the passblamed that serves the database, so there is at most one.
inline constexpr OwnerId DaemonOwner = 0;
/// Held while a process opens the database. SQLite does not wait for a busy
/// database when it switches to WAL.
inline constexpr OwnerId SetupLock = 1;
/// Held while a backup uses the file "-backup".
inline constexpr OwnerId BackupLock = 2;
/// Held while gc removes things.
inline constexpr OwnerId GarbageLock = 3;
/// Never held, so work with this owner counts as abandoned.
inline constexpr OwnerId NoOwner = 4;

/// Excludes other threads as well as other processes, until it is destroyed or
/// its process dies.
class Lock {
public:
  enum Mode { Wait, DoNotWait, WaitShared };

  /// \p Database is the path of the database. On failure, errno says why.
  static std::optional<Lock> take(const std::string &Database, OwnerId Byte,
                                  Mode How);
  static std::optional<Lock> takeUnused(const std::string &Database);

  OwnerId id() const { return Byte; }
  /// Whether anybody holds \p Other.
  bool isHeld(OwnerId Other) const;

private:
  Lock(int File, OwnerId Byte) : File(File), Byte(Byte) {}

  FileDescriptor File;
  OwnerId Byte;
};

} // namespace passblame

#endif
