#include "storage/Database.h"

#include "storage/sql/Disk.h"
#include "storage/sql/Schema.h"
#include "storage/sql/Sql.h"

#include <absl/cleanup/cleanup.h>
#include <cstring>
#include <sqlite3.h>
#include <thread>

namespace passblame {

using namespace std::chrono_literals;

static constexpr size_t MaxReaders = 16;

static bool isOutOfRoom(const SQLite::Exception &Failure) {
  // A full disk gives SHMSIZE when the WAL's index grows. A quota gives WRITE.
  return Failure.getErrorCode() == SQLITE_FULL ||
         Failure.getExtendedErrorCode() == SQLITE_IOERR_SHMSIZE ||
         Failure.getExtendedErrorCode() == SQLITE_IOERR_WRITE;
}

Database::Database(std::string Path)
    : Path(std::move(Path)), Readers(MaxReaders) {}

Database::~Database() {
  // This frees the room of the WAL and its index.
  Readers.clear();
  Syncer.reset();
  Writer.reset();
  if (ReserveToRestore)
    restoreReserve(RealPath, ReserveToRestore);
}

absl::StatusOr<std::unique_ptr<Database>>
Database::open(const std::string &Path, bool AsDaemon) {
  std::unique_ptr<Database> Opened(new Database(Path));
  RETURN_IF_ERROR(Opened->guard([&] {
    Opened->start(AsDaemon);
    return absl::OkStatus();
  }));
  return Opened;
}

void Database::start(bool AsDaemon) {
  RealPath = prepareFiles(Path);
  std::optional<Lock> Setup = Lock::take(RealPath, SetupLock, Lock::Wait);
  if (!Setup)
    throw std::runtime_error(RealPath + "-locks: " + std::strerror(errno));
  try {
    connectWriter();
  } catch (const SQLite::Exception &Failure) {
    if (!isOutOfRoom(Failure))
      throw;
    // Even a reader needs room for the WAL's index. The rest stays for gc.
    constexpr int64_t IndexBytes = 64 << 10;
    releaseReserve(RealPath, IndexBytes);
    connectWriter();
    ReserveToRestore = fullReserveSize(*Writer);
  }
  Self = AsDaemon ? Lock::take(RealPath, DaemonOwner, Lock::DoNotWait)
                  : Lock::takeUnused(RealPath);
  if (!Self)
    throw std::runtime_error(AsDaemon ? "another passblamed is serving it"
                                      : std::strerror(errno));
}

std::unique_ptr<Session> Database::connect(int Mode) const {
  auto Opened = std::make_unique<Session>(
      RealPath, Mode, static_cast<int>(BusyTimeout.count()));
  // The folder for temporary files may be full too.
  Opened->exec("PRAGMA temp_store = MEMORY");
  return Opened;
}

void Database::connectWriter() {
  Writer.reset();
  Writer = connect(SQLite::OPEN_READWRITE);
  migrate(*Writer);
  // A commit leaves flushing to sync(). Overwriting what is deleted would take
  // as much room again in the WAL, and those pages leave the file anyway.
  Writer->exec("PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON; "
               "PRAGMA secure_delete = FAST; "
               "PRAGMA journal_size_limit = 8388608");
  // SQLite's own handler sleeps too long to get in between two steps of gc.
  sqlite3_busy_handler(
      Writer->getHandle(),
      [](void *Deadline, int) -> int {
        if (Clock::now() >= *static_cast<Clock::time_point *>(Deadline))
          return false;
        std::this_thread::sleep_for(1ms);
        return true;
      },
      &WriterDeadline);
}

static absl::StatusOr<Lock> orError(std::optional<Lock> Taken,
                                    const std::string &Path) {
  if (Taken)
    return std::move(*Taken);
  return absl::InternalError(
      fmt::format("cannot lock {}-locks: {}", Path, std::strerror(errno)));
}

absl::StatusOr<Lock> Database::newOwner() const {
  return orError(Lock::takeUnused(RealPath), RealPath);
}

absl::StatusOr<Lock> Database::waitFor(OwnerId Byte) const {
  return orError(Lock::take(RealPath, Byte, Lock::Wait), RealPath);
}

absl::Status Database::guard(const std::function<absl::Status()> &Work) const {
  try {
    return Work();
  } catch (const std::runtime_error &Failure) {
    std::string Text =
        fmt::format("cannot use the database {}: {}", Path, Failure.what());
    const auto *Sqlite = dynamic_cast<const SQLite::Exception *>(&Failure);
    if (Sqlite && isOutOfRoom(*Sqlite))
      return busyError(Text + " (free some room; `passblame gc` removes "
                              "old jobs)");
    if (Sqlite && Sqlite->getErrorCode() == SQLITE_BUSY)
      return busyError(Text);
    return absl::InternalError(Text);
  }
}

absl::Status Database::readBody(const Body &Work) {
  std::unique_lock Guard(ReaderMutex);
  ReaderIsFree.wait(Guard, [&] { return !Readers.empty(); });
  std::unique_ptr<Session> Reader = std::move(Readers.back());
  Readers.pop_back();
  Guard.unlock();
  absl::Cleanup GiveBack = [&] {
    Guard.lock();
    Readers.push_back(std::move(Reader));
    ReaderIsFree.notify_one();
  };
  return guard([&] {
    if (!Reader)
      Reader = connect(SQLite::OPEN_READONLY);
    execute(*Reader, "BEGIN");
    absl::Cleanup End = [&] { Query(*Reader, "ROLLBACK").tryExecuteStep(); };
    return Work(*Reader);
  });
}

absl::Status Database::withWriter(Clock::duration Timeout,
                                  const std::function<absl::Status()> &Work) {
  Clock::time_point Deadline = Clock::now() + Timeout;
  return guard([&] {
    // TSan does not know the call that waits on the steady clock.
    std::unique_lock Guard(WriterMutex,
                           std::chrono::system_clock::now() + Timeout);
    if (!Guard)
      throw SQLite::Exception(sqlite3_errstr(SQLITE_BUSY), SQLITE_BUSY);
    WriterDeadline = Deadline;
    return Work();
  });
}

absl::Status Database::commit(const Body &Work) {
  // A deferred transaction would fail at its first write instead of waiting.
  SQLite::Transaction Transaction(*Writer,
                                  SQLite::TransactionBehavior::IMMEDIATE);
  RETURN_IF_ERROR(Work(*Writer));
  ++Written;
  absl::Cleanup Count = [&] { ++Written; };
  Transaction.commit();
  return absl::OkStatus();
}

absl::Status Database::writeBody(const Body &Work, Clock::duration Timeout) {
  return withWriter(Timeout, [&] {
    return commit([&](Session &Sql) {
      fillReserve(Sql);
      return Work(Sql);
    });
  });
}

void Database::checkpoint() {
  // Other writers wait while this waits for the readers.
  Clock::time_point Deadline =
      std::exchange(WriterDeadline, Clock::now() + 200ms);
  Writer->tryExec("PRAGMA wal_checkpoint(TRUNCATE)");
  WriterDeadline = Deadline;
}

absl::Status Database::remove(const Body &Work) {
  return withWriter(BusyTimeout, [&] {
    // Another process may take the room first, or still read the WAL.
    constexpr int MaxTries = 10;
    for (int Tries = 1;; ++Tries) {
      try {
        return commit(Work);
      } catch (const SQLite::Exception &Failure) {
        if (!isOutOfRoom(Failure))
          throw;
        if (Tries == MaxTries)
          throw std::runtime_error("the disk is too full even to delete; free "
                                   "a few MiB on it");
      }
      ReserveToRestore = fullReserveSize(*Writer);
      releaseReserve(RealPath);
      checkpoint();
    }
  });
}

absl::Status Database::shrink() {
  return withWriter(BusyTimeout, [&] {
    makeShrinkable(*Writer);
    checkpoint();
    ReserveToRestore = fullReserveSize(*Writer);
    restoreReserve(RealPath, ReserveToRestore);
    return absl::OkStatus();
  });
}

absl::Status Database::sync() {
  uint64_t Wanted = Written;
  std::scoped_lock Guard(SyncMutex);
  if (Synced >= Wanted)
    return absl::OkStatus();
  // The flush may miss a commit that is under way, so round down to even.
  uint64_t Finished = Written / 2 * 2;
  // This is the flush that synchronous=FULL adds to each commit. On a
  // connection of its own, it holds up no writer.
  return guard([&] {
    if (!Syncer)
      Syncer = connect(SQLite::OPEN_READONLY);
    // A read opens the WAL.
    Syncer->exec("PRAGMA user_version");
    sqlite3_file *Wal = nullptr;
    sqlite3_file_control(Syncer->getHandle(), "main",
                         SQLITE_FCNTL_JOURNAL_POINTER,
                         static_cast<void *>(&Wal));
    if (int Error = Wal->pMethods->xSync(Wal, SQLITE_SYNC_NORMAL))
      throw SQLite::Exception(sqlite3_errstr(Error), Error);
    Synced = Finished;
    return absl::OkStatus();
  });
}

} // namespace passblame
