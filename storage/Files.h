// Content, stored once under its hash. It passes through in chunks, so memory
// does not grow with its size.

#ifndef PASSBLAME_STORAGE_FILES_H
#define PASSBLAME_STORAGE_FILES_H

#include "proto/service.pb.h"
#include "storage/Database.h"
#include "support/Sha256.h"

#include <chrono>
#include <optional>

namespace passblame {

/// Stores one file. If it is not finished, nothing of it stays.
class FileWriter {
public:
  explicit FileWriter(Database &Db) : Db(Db) {}
  FileWriter(const FileWriter &) = delete;
  FileWriter &operator=(const FileWriter &) = delete;
  ~FileWriter();

  absl::Status append(std::string_view Data);
  uint64_t size() const { return Size; }
  absl::StatusOr<v1::File> finish();

private:
  absl::Status flush(const std::optional<std::string> &FinalHash);

  Database &Db;
  Sha256 Hash;
  std::string Pending;
  uint64_t Size = 0;
  int64_t Chunks = 0;
  /// Both are set while a part of the file is stored.
  std::optional<int64_t> Row;
  std::optional<Lock> Owner;
};

/// Returns NotFound unless the store has the file.
absl::StatusOr<uint64_t> fileSize(Database &Db, const std::string &Hash);

/// Garbage collection leaves a file alone for this long after it was last
/// uploaded or claimed, so that the job for it can follow.
inline constexpr std::chrono::microseconds FileGrace = std::chrono::hours(1);

/// Renews the grace period of a file that a client is about to rely on. Returns
/// what fileSize does.
absl::StatusOr<uint64_t> claimFile(Database &Db, const std::string &Hash);

/// Passes each chunk to \p Take, until that returns false.
absl::Status readFile(Database &Db, const std::string &Hash,
                      const std::function<bool(std::string_view)> &Take);

/// Removes the files that are unfinished and that nobody writes any more.
absl::Status removeAbandonedFiles(Database &Db, v1::Garbage &Removed);

} // namespace passblame

#endif
