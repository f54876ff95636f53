#include "storage/Backup.h"

#include "storage/sql/Sql.h"
#include "support/process/Socket.h"
#include "support/text/Strings.h"

#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <fstream>

namespace passblame {

namespace fs = std::filesystem;

static constexpr int BusyMilliseconds = Database::BusyTimeout.count();

static void copyTo(Session &From, const std::string &Path) {
  // SQLite would make the file readable by all.
  int Flags = O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC;
  if (!FileDescriptor(open(Path.c_str(), Flags, 0600)).isOpen())
    throw std::runtime_error(Path + ": " + std::strerror(errno));
  execute(From, "VACUUM INTO ?", Path);
}

/// Makes a copy, opens it and unlinks it, so that it cannot be left behind.
static absl::StatusOr<std::ifstream> openCopy(Database &Db) {
  std::string Name = Db.realPath() + "-backup";
  ASSIGN_OR_RETURN(Lock Alone, Db.waitFor(BackupLock));
  // A process that was killed may have left these files.
  unlink(Name.c_str());
  unlink((Name + "-journal").c_str());
  absl::Status Copied = Db.guard([&] {
    Session Reader(Db.realPath(), SQLite::OPEN_READONLY, BusyMilliseconds);
    copyTo(Reader, Name);
    return absl::OkStatus();
  });
  std::ifstream Copy(Name, std::ios::binary);
  unlink(Name.c_str());
  RETURN_IF_ERROR(Copied);
  return Copy;
}

absl::Status backUp(Database &Db,
                    const std::function<bool(std::string_view)> &Take) {
  ASSIGN_OR_RETURN(std::ifstream Copy, openCopy(Db));
  for (std::string Bytes(ChunkSize, '\0'); Copy;) {
    Copy.read(Bytes.data(), ChunkSize);
    if (!Take(std::string_view(Bytes).substr(0, Copy.gcount())))
      return absl::CancelledError("the backup was cut off");
  }
  return Copy.eof() ? absl::OkStatus()
                    : absl::InternalError("cannot read the backup's copy");
}

absl::Status copyDatabase(const std::string &From, const std::string &To) {
  try {
    if (access(From.c_str(), R_OK) != 0)
      throw std::runtime_error(std::strerror(errno));
    std::string Real = fs::canonical(From);
    // A database that is in use has a WAL index, and SQLite's locks protect it.
    // Any other is read without writing a file beside it, while the setup lock
    // keeps others from opening it.
    std::optional<Lock> Setup = Lock::take(Real, SetupLock, Lock::WaitShared);
    bool IsInUse = fs::exists(Real + "-shm");
    std::string Uri = "file:" + urlEncode(Real, "/");
    if (IsInUse)
      Setup.reset();
    else
      Uri += fs::exists(Real + "-wal") ? "?vfs=unix-none" : "?immutable=1";
    Session Reader(Uri, SQLite::OPEN_READONLY | SQLite::OPEN_URI,
                   BusyMilliseconds);
    if (!IsInUse)
      Reader.exec("PRAGMA main.locking_mode = EXCLUSIVE");
    copyTo(Reader, To);
    return absl::OkStatus();
  } catch (const std::runtime_error &Failure) {
    return absl::FailedPreconditionError("cannot read " + From + ": " +
                                         Failure.what());
  }
}

} // namespace passblame
