#include "storage/Files.h"

#include "proto/Socket.h"
#include "storage/Sql.h"

#include <zstd.h>

namespace passblame {

static std::string compress(std::string_view Plain) {
  std::string Packed(ZSTD_compressBound(Plain.size()), '\0');
  Packed.resize(ZSTD_compress(Packed.data(), Packed.size(), Plain.data(),
                              Plain.size(), /*compressionLevel=*/1));
  return Packed;
}

static std::string decompress(const SQLite::Column &Packed) {
  std::string Plain(std::min<size_t>(ZSTD_getFrameContentSize(
                                         Packed.getBlob(), Packed.getBytes()),
                                     ChunkSize),
                    '\0');
  if (ZSTD_decompress(Plain.data(), Plain.size(), Packed.getBlob(),
                      Packed.getBytes()) != Plain.size())
    throw std::runtime_error("a stored file is damaged");
  return Plain;
}

FileWriter::~FileWriter() {
  if (Row)
    Db.write([&](Session &Sql) {
        Query(Sql, "DELETE FROM files WHERE id = ?", Row).exec();
        return absl::OkStatus();
      }).IgnoreError();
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
  std::optional<int64_t> Id = Row;
  RETURN_IF_ERROR(Db.write([&](Session &Sql) {
    if (Query(Sql, "UPDATE files SET created_at = ? WHERE sha256 = ?",
              nowInMicroseconds(), FinalHash)
            .exec()) {
      Query(Sql, "DELETE FROM files WHERE id = ?", Id).exec();
      return absl::OkStatus();
    }
    if (!Id) {
      Query(Sql, "INSERT INTO files (owner, created_at) VALUES (?, ?)",
            Db.self(), nowInMicroseconds())
          .exec();
      Id = Sql.getLastInsertRowid();
    }
    Query(Sql, "INSERT INTO chunks VALUES (?, ?, ?)", Id, Chunks++,
          Bytes{Packed})
        .exec();
    Query(Sql, "UPDATE files SET sha256 = ?, size = ? WHERE id = ?", FinalHash,
          Size, Id)
        .exec();
    return absl::OkStatus();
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

static absl::StatusOr<int64_t> lookUp(Database &Db, const std::string &Hash,
                                      const char *Column) {
  return Db.fetch([&](Session &Sql) -> absl::StatusOr<int64_t> {
    Query File(Sql, "SELECT size, created_at FROM files WHERE sha256 = ?",
               Hash);
    if (!File.executeStep())
      return missing(Hash);
    return File.number(Column);
  });
}

absl::StatusOr<uint64_t> fileSize(Database &Db, const std::string &Hash) {
  return lookUp(Db, Hash, "size");
}

absl::Status claimFile(Database &Db, const std::string &Hash) {
  // A sweep asks for every file, and most of that should be no write.
  int64_t Now = nowInMicroseconds();
  ASSIGN_OR_RETURN(int64_t Created, lookUp(Db, Hash, "created_at"));
  if (Created >= Now - FileGrace.count() / 2)
    return absl::OkStatus();
  return Db.write([&](Session &Sql) {
    return Query(Sql, "UPDATE files SET created_at = ? WHERE sha256 = ?", Now,
                 Hash)
                   .exec()
               ? absl::OkStatus()
               : missing(Hash);
  });
}

absl::Status readFile(Database &Db, const std::string &Hash,
                      const std::function<bool(std::string_view)> &Take) {
  ASSIGN_OR_RETURN(uint64_t Size, fileSize(Db, Hash));
  // The database is free while the taker works.
  for (uint64_t Position = 0; Position * ChunkSize < Size; ++Position) {
    std::string Plain;
    RETURN_IF_ERROR(Db.read([&](Session &Sql) {
      Query Chunk(Sql,
                  "SELECT zstd FROM chunks JOIN files ON file = id "
                  "WHERE sha256 = ? AND position = ?",
                  Hash, Position);
      Chunk.executeStep();
      Plain = decompress(Chunk.getColumn(0));
      return absl::OkStatus();
    }));
    if (!Take(Plain))
      break;
  }
  return absl::OkStatus();
}

absl::Status removeAbandonedFiles(Database &Db, bool IsStarting) {
  return Db.write([&](Session &Sql) {
    Query Partial(Sql, "SELECT id, owner FROM files WHERE sha256 IS NULL");
    while (Partial.executeStep())
      if (OwnerId Owner = Partial.getColumn(1).getInt64();
          (IsStarting && Owner == Db.self()) || !Db.isAlive(Owner))
        Query(Sql, "DELETE FROM files WHERE id = ?",
              Partial.getColumn(0).getInt64())
            .exec();
    return absl::OkStatus();
  });
}

} // namespace passblame
