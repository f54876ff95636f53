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

/// Of a list, when the page names none.
inline constexpr uint32_t DefaultPageSize = 50;

/// A database of the current schema. Writers take turns, and readers wait for
/// none of them. Thread-safe.
class Database {
public:
  /// Creates or migrates the file as needed. A file that is not passblame's, or
  /// is from a newer release, is refused and left as it is.
  static absl::StatusOr<std::unique_ptr<Database>> open(const std::string &Path,
                                                        bool AsDaemon);
  ~Database();

  /// Without symbolic links.
  const std::string &realPath() const { return RealPath; }

  OwnerId self() const { return Self->id(); }
  bool isAlive(OwnerId Owner) const { return Self->isHeld(Owner); }
  /// For work that may end before this process does.
  absl::StatusOr<Lock> newOwner() const;
  absl::StatusOr<Lock> waitFor(OwnerId Byte) const;

  /// Each of these runs a body in a transaction, which is rolled back if it
  /// fails.
  using Body = std::function<absl::Status(Session &)>;
  absl::Status read(const Body &Work);
  /// Reads, with a \p Work that returns an absl::StatusOr.
  template <typename Function> auto fetch(Function Work) {
    std::invoke_result_t<Function, Session &> Result;
    absl::Status Read =
        read([&](Session &Sql) { return (Result = Work(Sql)).status(); });
    return Read.ok() ? std::move(Result) : Read;
  }
  /// Waits at most \p Patience for other writers. What is written survives the
  /// death of the process at once, and a power cut after the next sync().
  absl::Status write(const Body &Work,
                     std::chrono::seconds Patience = MaxPatience);
  /// For a write that deletes. On a full disk, it makes room and tries again.
  absl::Status remove(const Body &Work);

  /// Returns once all that this process has written is on the disk. Threads
  /// that call it together share one flush.
  absl::Status sync();
  /// Gives the room of what was deleted back to the file system.
  absl::Status shrink();

  /// Turns SQLite's exceptions into a status that names the database.
  absl::Status guard(const std::function<absl::Status()> &Work) const;

private:
  static constexpr std::chrono::seconds MaxPatience{60};
  using Clock = std::chrono::steady_clock;

  explicit Database(std::string Path);
  void start(bool AsDaemon);
  std::unique_ptr<Session> connect(int Mode) const;
  void connectWriter();
  absl::Status withWriter(Clock::duration Patience,
                          const std::function<absl::Status()> &Work);
  absl::Status commit(const Body &Work);
  void checkpoint();

  const std::string Path;
  std::string RealPath;
  std::optional<Lock> Self;

  std::timed_mutex WriterMutex;
  Clock::time_point WriterDeadline;
  /// It closes last, as only it can empty the WAL into the database.
  std::unique_ptr<Session> Writer;
  /// Its full size, once this process may have used some of it.
  int64_t ReserveToRestore = 0;
  /// Goes up before and after each commit, so it is odd during one.
  std::atomic<uint64_t> Written = 2;

  std::mutex SyncMutex;
  std::unique_ptr<Session> Syncer;
  uint64_t Synced = 0;

  std::mutex ReaderMutex;
  std::condition_variable ReaderIsFree;
  /// Those that are idle. A null one connects when it is first needed.
  std::vector<std::unique_ptr<Session>> Readers;
};

} // namespace passblame

#endif
