#include "storage/Schema.h"

#include <SQLiteCpp/SQLiteCpp.h>
#include <array>
#include <fmt/format.h>

namespace passblame {

// Times are microseconds since 1970. A BLOB is a protobuf message, and the
// columns beside it repeat what queries need.
static constexpr std::array Migrations{R"sql(
  CREATE TABLE files (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    sha256 TEXT UNIQUE,       -- NULL until the last chunk is in
    size INTEGER NOT NULL DEFAULT 0,
    owner INTEGER NOT NULL,
    created_at INTEGER NOT NULL
  );
  CREATE TABLE chunks (
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    position INTEGER NOT NULL,
    zstd BLOB NOT NULL,
    PRIMARY KEY (file, position)
  );

  CREATE TABLE results (
    id INTEGER PRIMARY KEY,
    key TEXT UNIQUE,          -- NULL unless an equal request may reuse it
    verdict TEXT NOT NULL,
    report BLOB NOT NULL
  );

  CREATE TABLE jobs (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    state TEXT NOT NULL,
    owner INTEGER NOT NULL,
    path TEXT NOT NULL,
    module TEXT NOT NULL REFERENCES files (sha256),
    llvm TEXT NOT NULL,
    request BLOB NOT NULL,
    no_cache INTEGER NOT NULL,
    result INTEGER REFERENCES results,
    cached INTEGER NOT NULL DEFAULT 0,
    created_at INTEGER NOT NULL,
    finished_at INTEGER
  );
  CREATE INDEX unfinished_jobs ON jobs (owner) WHERE result IS NULL;

  CREATE TABLE findings (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    job INTEGER NOT NULL REFERENCES jobs,   -- the first that saw it
    kind TEXT NOT NULL,
    pass TEXT NOT NULL,
    pass_label TEXT NOT NULL,
    function TEXT NOT NULL,
    target TEXT NOT NULL
  );

  CREATE TABLE reproducers (
    finding TEXT NOT NULL REFERENCES findings (id),
    reduced INTEGER NOT NULL,
    input TEXT NOT NULL REFERENCES files (sha256),
    reproducer BLOB NOT NULL,
    PRIMARY KEY (finding, reduced)
  );
)sql"};

/// "pblm"
static constexpr int ApplicationId = 0x70626c6d;

std::span<const char *const> migrations() { return Migrations; }

void migrate(SQLite::Database &Db, std::span<const char *const> Steps) {
  auto Ask = [&](const char *Query) { return Db.execAndGet(Query).getInt(); };
  if (Ask("PRAGMA application_id") != ApplicationId &&
      Ask("SELECT count(*) FROM sqlite_schema") > 0)
    throw std::runtime_error("it belongs to another program");
  size_t Version = Ask("PRAGMA user_version");
  if (Version > Steps.size())
    throw std::runtime_error(
        fmt::format("it is from a newer passblame (schema {}, while this one "
                    "knows up to {}); upgrade passblame",
                    Version, Steps.size()));

  Db.exec("PRAGMA journal_mode = WAL");
  if (Version == Steps.size())
    return;
  SQLite::Transaction All(Db, SQLite::TransactionBehavior::IMMEDIATE);
  for (const char *Step : Steps.subspan(Version))
    Db.exec(Step);
  Db.exec(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                      ApplicationId, Steps.size()));
  All.commit();
}

} // namespace passblame
