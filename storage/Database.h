#ifndef PASSBLAME_STORAGE_DATABASE_H
#define PASSBLAME_STORAGE_DATABASE_H

#include "proto/Status.h"

#include <functional>
#include <memory>
#include <mutex>
#include <string>

namespace passblame {

class Session;

/// The process that runs a job. Many may share one database.
using OwnerId = int64_t;
/// Whichever passblamed serves the database; there is at most one at a time.
inline constexpr OwnerId DaemonOwner = 0;

/// Of a list, when the page names none.
inline constexpr uint32_t DefaultPageSize = 50;

/// One connection to a database of the current schema. Thread-safe.
class Database {
public:
  /// Creates or migrates the file as needed. A file that is not passblame's, or
  /// is from a newer release, is refused and left as it is.
  static absl::StatusOr<std::unique_ptr<Database>> open(const std::string &Path,
                                                        bool AsDaemon);
  ~Database();

  OwnerId self() const { return Self; }
  bool isAlive(OwnerId Owner) const;

  /// Runs \p Body in a transaction, which is rolled back if it fails.
  using Body = std::function<absl::Status(Session &)>;
  absl::Status read(const Body &Work) { return transact(Work, false); }
  absl::Status write(const Body &Work) { return transact(Work, true); }
  /// Reads, with a \p Work that returns an absl::StatusOr.
  template <typename Function> auto fetch(Function Work) {
    std::invoke_result_t<Function, Session &> Result;
    absl::Status Read =
        read([&](Session &Sql) { return (Result = Work(Sql)).status(); });
    return Read.ok() ? std::move(Result) : Read;
  }

  /// Passes a consistent copy of the file to \p Take, in chunks, until that
  /// returns false. Others can write meanwhile.
  absl::Status backUp(const std::function<bool(std::string_view)> &Take);

private:
  explicit Database(std::string Path);
  absl::Status start(bool AsDaemon);
  absl::Status transact(const Body &Work, bool Writes);
  absl::Status guard(const std::function<absl::Status()> &Work) const;

  const std::string Path;
  std::mutex Mutex, BackupMutex;
  std::unique_ptr<Session> Connection;
  /// Each owner locks the byte with its ID in this file, for as long as it
  /// lives.
  int Locks = -1;
  OwnerId Self = DaemonOwner;
};

} // namespace passblame

#endif
