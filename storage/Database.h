#ifndef PASSBLAME_STORAGE_DATABASE_H
#define PASSBLAME_STORAGE_DATABASE_H

#include "storage/Lock.h"
#include "support/Status.h"

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <vector>

namespace passblame {

class Session;

/// The number of items on a page whose request gives no size.
inline constexpr uint32_t DefaultPageSize = 50;

/// A database of the current schema. One writer runs at a time, and readers
/// never wait for it. Thread-safe.
class Database {
public:
  /// Creates or migrates the file as needed. A file that is not passblame's, or
  /// is from a newer release, is refused and left as it is.
  static absl::StatusOr<std::unique_ptr<Database>> open(const std::string &Path,
                                                        bool AsDaemon);
  ~Database();

  /// How long a connection waits for another one that keeps the database busy.
  static constexpr std::chrono::milliseconds BusyTimeout{60'000};

  /// Returns the path of the database, without symbolic links.
  const std::string &realPath() const { return RealPath; }

  OwnerId self() const { return Self->id(); }
  bool isAlive(OwnerId Owner) const { return Self->isHeld(Owner); }
  /// Makes an owner for work that may end before this process does.
  absl::StatusOr<Lock> newOwner() const;
  absl::StatusOr<Lock> waitFor(OwnerId Byte) const;

  /// Runs \p Work, which takes a Session, in a transaction. Returns a Status if
  /// \p Work returns void or a Status, and a StatusOr<T> if it returns T or a
  /// StatusOr<T>.
  template <typename Function> auto read(Function Work) {
    return withResult(Work, [&](const Body &Run) { return readBody(Run); });
  }
  /// Like read(), and rolls back if \p Work fails. It waits at most \p Timeout
  /// for other writers. What is written survives the death of the process at
  /// once, and a power cut after the next sync().
  template <typename Function>
  auto write(Function Work, std::chrono::milliseconds Timeout = BusyTimeout) {
    return withResult(Work,
                      [&](const Body &Run) { return writeBody(Run, Timeout); });
  }
  using Body = std::function<absl::Status(Session &)>;
  /// Runs a write that deletes. On a full disk, it makes room and tries again.
  absl::Status remove(const Body &Work);

  /// Returns once all that this process has written is on the disk. Threads
  /// that call it together share one flush.
  absl::Status sync();
  /// Gives the room of what was deleted back to the file system.
  absl::Status shrink();

  /// Turns SQLite's exceptions into a status that names the database.
  absl::Status guard(const std::function<absl::Status()> &Work) const;

private:
  using Clock = std::chrono::steady_clock;

  template <typename T> static absl::StatusOr<T> asStatusOr(T);
  template <typename T> static absl::StatusOr<T> asStatusOr(absl::StatusOr<T>);

  /// Passes \p Work to \p Transact as a Body, and keeps what it returns.
  template <typename Function>
  static auto withResult(Function &Work, auto Transact) {
    using Result = std::invoke_result_t<Function, Session &>;
    if constexpr (std::is_same_v<Result, absl::Status>) {
      return Transact(Work);
    } else if constexpr (std::is_void_v<Result>) {
      return Transact([&](Session &Sql) {
        Work(Sql);
        return absl::OkStatus();
      });
    } else {
      decltype(asStatusOr(std::declval<Result>())) Value;
      absl::Status Ended = Transact([&](Session &Sql) {
        Value = Work(Sql);
        return Value.status();
      });
      if (!Ended.ok())
        Value = Ended;
      return Value;
    }
  }
  absl::Status readBody(const Body &Work);
  absl::Status writeBody(const Body &Work, Clock::duration Timeout);

  explicit Database(std::string Path);
  void start(bool AsDaemon);
  std::unique_ptr<Session> connect(int Mode) const;
  void connectWriter();
  absl::Status withWriter(Clock::duration Timeout,
                          const std::function<absl::Status()> &Work);
  absl::Status commit(const Body &Work);
  void checkpoint();

  const std::string Path;
  std::string RealPath;
  std::optional<Lock> Self;

  std::timed_mutex WriterMutex;
  Clock::time_point WriterDeadline;
  /// The writer closes last, as only it can empty the WAL into the database.
  std::unique_ptr<Session> Writer;
  /// The full size of the reserve, once this process may have used some of it.
  int64_t ReserveToRestore = 0;
  /// Goes up before and after each commit, so it is odd during one.
  std::atomic<uint64_t> Written = 2;

  std::mutex SyncMutex;
  std::unique_ptr<Session> Syncer;
  uint64_t Synced = 0;

  std::mutex ReaderMutex;
  std::condition_variable ReaderIsFree;
  /// The idle connections. A null one connects when it is first needed.
  std::vector<std::unique_ptr<Session>> Readers;
};

} // namespace passblame

#endif
