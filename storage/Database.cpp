#include "storage/Database.h"

#include "proto/Socket.h"
#include "storage/Schema.h"
#include "storage/Sql.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <fmt/format.h>
#include <fstream>
#include <random>
#include <sqlite3.h>
#include <unistd.h>

namespace passblame {

/// Held while a process sets the database up. SQLite does not wait for a busy
/// database when it switches to WAL.
static constexpr OwnerId SetupLock = 1;
/// Held while the copy for a backup has a name.
static constexpr OwnerId BackupLock = 2;
static constexpr int BusyMilliseconds = 60'000;

static struct flock byteLock(OwnerId Byte, short Type) {
  return {.l_type = Type, .l_whence = SEEK_SET, .l_start = Byte, .l_len = 1};
}

static bool lock(int File, int Command, OwnerId Byte, short Type = F_WRLCK) {
  struct flock Range = byteLock(Byte, Type);
  return fcntl(File, Command, &Range) == 0;
}

Database::Database(std::string Path) : Path(std::move(Path)) {}

Database::~Database() {
  Connection.reset();
  if (Locks >= 0)
    close(Locks);
}

absl::StatusOr<std::unique_ptr<Database>>
Database::open(const std::string &Path, bool AsDaemon) {
  std::unique_ptr<Database> Opened(new Database(Path));
  RETURN_IF_ERROR(Opened->guard([&] { return Opened->start(AsDaemon); }));
  return Opened;
}

absl::Status Database::start(bool AsDaemon) {
  // SQLite's own message would not say why.
  if (int File = ::open(Path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
      File >= 0)
    close(File);
  else
    throw std::runtime_error(std::strerror(errno));
  // All names of one database have to lead to the same locks.
  std::string Real = std::filesystem::canonical(Path);
  Locks = ::open((Real + "-locks").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (Locks < 0 || !lock(Locks, F_OFD_SETLKW, SetupLock))
    throw std::runtime_error(Real + "-locks: " + std::strerror(errno));

  Connection =
      std::make_unique<Session>(Real, SQLite::OPEN_READWRITE, BusyMilliseconds);
  migrate(*Connection);
  // An answered request survives the death of the process, without a sync each.
  Connection->exec("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON");
  lock(Locks, F_OFD_SETLK, SetupLock, F_UNLCK);

  if (std::random_device Random; !AsDaemon)
    Self = std::uniform_int_distribution<OwnerId>(BackupLock + 1,
                                                  OwnerId{1} << 62)(Random);
  if (!lock(Locks, F_OFD_SETLK, Self))
    throw std::runtime_error("another passblamed is serving it");
  return absl::OkStatus();
}

bool Database::isAlive(OwnerId Owner) const {
  struct flock Range = byteLock(Owner, F_WRLCK);
  return Owner == Self || fcntl(Locks, F_OFD_GETLK, &Range) != 0 ||
         Range.l_type != F_UNLCK;
}

absl::Status Database::guard(const std::function<absl::Status()> &Work) const {
  try {
    return Work();
  } catch (const std::runtime_error &Failure) {
    std::string Text =
        fmt::format("cannot use the database {}: {}", Path, Failure.what());
    const auto *Sqlite = dynamic_cast<const SQLite::Exception *>(&Failure);
    return Sqlite && (Sqlite->getErrorCode() == SQLITE_FULL ||
                      Sqlite->getErrorCode() == SQLITE_BUSY)
               ? busyError(Text)
               : absl::InternalError(Text);
  }
}

absl::Status
Database::backUp(const std::function<bool(std::string_view)> &Take) {
  std::string Name = Connection->getFilename() + "-backup";
  std::unique_lock Alone(BackupMutex);
  lock(Locks, F_OFD_SETLKW, BackupLock);
  // A process that was killed may have left one.
  unlink(Name.c_str());
  absl::Status Copied = guard([&] {
    Session Reader(Connection->getFilename(), SQLite::OPEN_READONLY,
                   BusyMilliseconds);
    Query(Reader, "VACUUM INTO ?", Name).exec();
    return absl::OkStatus();
  });
  std::ifstream Copy(Name, std::ios::binary);
  unlink(Name.c_str());
  lock(Locks, F_OFD_SETLK, BackupLock, F_UNLCK);
  Alone.unlock();

  RETURN_IF_ERROR(Copied);
  for (std::string Bytes(ChunkSize, '\0'); Copy;) {
    Copy.read(Bytes.data(), ChunkSize);
    if (!Take(std::string_view(Bytes).substr(0, Copy.gcount())))
      return absl::CancelledError("the backup was cut off");
  }
  return Copy.eof() ? absl::OkStatus()
                    : absl::InternalError("cannot read " + Name);
}

absl::Status Database::transact(const Body &Work, bool Writes) {
  std::scoped_lock Lock(Mutex);
  return guard([&] {
    // A reader that turns into a writer is not made to wait, but fails.
    SQLite::Transaction Transaction(
        *Connection, Writes ? SQLite::TransactionBehavior::IMMEDIATE
                            : SQLite::TransactionBehavior::DEFERRED);
    RETURN_IF_ERROR(Work(*Connection));
    Transaction.commit();
    return absl::OkStatus();
  });
}

} // namespace passblame
