#include "storage/Files.h"

#include "storage/sql/Removal.h"
#include "storage/sql/Sql.h"
#include "support/process/Socket.h"

#include <zstd.h>

namespace passblame {

static std::string compress(std::string_view Plain) {
  std::string Packed(ZSTD_compressBound(Plain.size()), '\0');
  Packed.resize(ZSTD_compress(Packed.data(), Packed.size(), Plain.data(),
                              Plain.size(), /*compressionLevel=*/1));
  return Packed;
}

static std::string decompress(const SQLite::Column &Packed) {
  size_t Size = ZSTD_getFrameContentSize(Packed.getBlob(), Packed.getBytes());
  std::string Plain(std::min(Size, ChunkSize), '\0');
  if (ZSTD_decompress(Plain.data(), Plain.size(), Packed.getBlob(),
                      Packed.getBytes()) != Plain.size())
    throw std::runtime_error("a stored file is damaged");
  return Plain;
}

/// Restarts the grace period. Returns false if no file has this hash.
static bool touch(Session &Sql, const std::string &Hash) {
  return execute(Sql, "UPDATE files SET created_at = ? WHERE sha256 = ?",
                 nowInMicroseconds(), Hash) > 0;
}

FileWriter::~FileWriter() {
  if (!Row)
    return;
  Owner.reset();
  v1::Garbage Removed;
  removeAbandonedFiles(Db, Removed).IgnoreError();
}

absl::Status FileWriter::append(std::string_view Data) {
  Hash.add(Data);
  Size += Data.size();
  while (!Data.empty()) {
    if (Pending.size() == ChunkSize)
      RETURN_IF_ERROR(flush(std::nullopt));
    std::string_view Fits = Data.substr(0, ChunkSize - Pending.size());
    Pending += Fits;
    Data.remove_prefix(Fits.size());
  }
  return absl::OkStatus();
}

absl::Status FileWriter::flush(const std::optional<std::string> &FinalHash) {
  std::string Packed = compress(Pending);
  Pending.clear();
  if (!FinalHash && !Owner) {
    ASSIGN_OR_RETURN(Owner, Db.newOwner());
  }
  std::optional<int64_t> Id = Row;
  RETURN_IF_ERROR(Db.write([&](Session &Sql) {
    // The store may have this content already.
    if (FinalHash && touch(Sql, *FinalHash)) {
      execute(Sql, "DELETE FROM files WHERE id = ?", Id);
      return;
    }
    if (!Id) {
      execute(Sql, "INSERT INTO files (owner, created_at) VALUES (?, ?)",
              Owner ? Owner->id() : NoOwner, nowInMicroseconds());
      Id = Sql.getLastInsertRowid();
    }
    execute(Sql, "INSERT INTO chunks VALUES (?, ?, ?)", Id, Chunks++,
            Bytes{Packed});
    execute(Sql, "UPDATE files SET sha256 = ?, size = ? WHERE id = ?",
            FinalHash, Size, Id);
  }));
  Row = FinalHash ? std::nullopt : Id;
  return absl::OkStatus();
}

absl::StatusOr<v1::File> FileWriter::finish() {
  v1::File Stored;
  Stored.set_sha256(Hash.hex());
  Stored.set_size(Size);
  RETURN_IF_ERROR(flush(Stored.sha256()));
  return Stored;
}

static absl::Status missing(const std::string &Hash) {
  return absl::NotFoundError("no file with the hash '" + Hash +
                             "' has been uploaded");
}

namespace {

struct FileRow {
  int64_t Size, CreatedAt;
};

} // namespace

static absl::StatusOr<FileRow> lookUp(Database &Db, const std::string &Hash) {
  return Db.read([&](Session &Sql) -> absl::StatusOr<FileRow> {
    Query File(Sql, "SELECT size, created_at FROM files WHERE sha256 = ?",
               Hash);
    if (!File.executeStep())
      return missing(Hash);
    return FileRow{File.number("size"), File.number("created_at")};
  });
}

absl::StatusOr<uint64_t> fileSize(Database &Db, const std::string &Hash) {
  ASSIGN_OR_RETURN(FileRow File, lookUp(Db, Hash));
  return File.Size;
}

absl::StatusOr<uint64_t> claimFile(Database &Db, const std::string &Hash) {
  // A sweep claims every file, so most claims have to do without a write.
  ASSIGN_OR_RETURN(FileRow File, lookUp(Db, Hash));
  if (File.CreatedAt >= nowInMicroseconds() - FileGrace.count() / 2)
    return File.Size;
  RETURN_IF_ERROR(Db.write([&](Session &Sql) {
    return touch(Sql, Hash) ? absl::OkStatus() : missing(Hash);
  }));
  return File.Size;
}

absl::Status readFile(Database &Db, const std::string &Hash,
                      const std::function<bool(std::string_view)> &Take) {
  ASSIGN_OR_RETURN(uint64_t Size, fileSize(Db, Hash));
  // Each chunk has its own transaction, so a slow receiver holds none open.
  for (uint64_t Position = 0; Position * ChunkSize < Size; ++Position) {
    auto ReadChunk = [&](Session &Sql) {
      Query Chunk = queryRow(Sql,
                             "SELECT zstd FROM chunks JOIN files ON file = id "
                             "WHERE sha256 = ? AND position = ?",
                             Hash, Position);
      return decompress(Chunk.getColumn(0));
    };
    ASSIGN_OR_RETURN(std::string Plain, Db.read(ReadChunk));
    if (!Take(Plain))
      break;
  }
  return absl::OkStatus();
}

absl::Status removeAbandonedFiles(Database &Db, v1::Garbage &Removed) {
  // A step removes one chunk, so a file is listed once for each of its chunks.
  std::vector<int64_t> Files;
  RETURN_IF_ERROR(Db.read([&](Session &Sql) {
    for (Query Partial(Sql, "SELECT id, owner, (SELECT count(*) FROM chunks "
                            "WHERE file = id) AS chunks FROM files "
                            "WHERE sha256 IS NULL ORDER BY id DESC");
         Partial.executeStep();)
      if (!Db.isAlive(Partial.number("owner")))
        Files.insert(Files.end(),
                     std::max<int64_t>(Partial.number("chunks"), 1),
                     Partial.number("id"));
  }));
  // An owner may have finished its file just before it ended.
  auto RemoveChunk = [&](Session &Sql, size_t Index, v1::Garbage &) {
    execute(Sql,
            "DELETE FROM chunks WHERE rowid = (SELECT chunks.rowid FROM chunks "
            "JOIN files ON file = id WHERE id = ? AND sha256 IS NULL "
            "ORDER BY position DESC)",
            Files[Index]);
    execute(Sql,
            "DELETE FROM files WHERE id = ? AND sha256 IS NULL AND NOT EXISTS "
            "(SELECT 1 FROM chunks WHERE file = id)",
            Files[Index]);
  };
  return removeInSteps(Db, Files.size(), RemoveChunk, Removed);
}

} // namespace passblame
