#include "storage/sql/Schema.h"

#include "storage/sql/Baselines.h"
#include "storage/sql/Disk.h"
#include "storage/sql/FunctionNames.h"
#include "storage/sql/Sightings.h"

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
)sql",
                                       R"sql(
  ALTER TABLE jobs ADD COLUMN submitter TEXT NOT NULL DEFAULT '';
  CREATE INDEX jobs_by_module ON jobs (module);
  CREATE INDEX jobs_by_result ON jobs (result) WHERE result IS NOT NULL;
  CREATE INDEX findings_by_job ON findings (job);
  CREATE INDEX reproducers_by_input ON reproducers (input);
  CREATE TABLE labels (
    job INTEGER NOT NULL REFERENCES jobs,
    name TEXT NOT NULL,
    value TEXT NOT NULL,
    has_findings INTEGER NOT NULL DEFAULT FALSE,
    PRIMARY KEY (job, name)
  ) WITHOUT ROWID;
  CREATE INDEX labels_of_findings ON labels (name, value) WHERE has_findings;

  CREATE TABLE groups (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    symptom TEXT NOT NULL,
    first_seen INTEGER NOT NULL,
    last_seen INTEGER NOT NULL,
    url TEXT NOT NULL DEFAULT ''    -- where it is reported
  );
  ALTER TABLE findings ADD COLUMN demangled TEXT NOT NULL DEFAULT '';
  CREATE INDEX findings_by_function ON findings (function);
  CREATE INDEX findings_by_demangled ON findings (demangled);

  CREATE TABLE sightings (          -- a job has a finding
    number INTEGER PRIMARY KEY,
    job INTEGER NOT NULL REFERENCES jobs,
    finding INTEGER NOT NULL REFERENCES findings,
    grp TEXT NOT NULL REFERENCES groups (id),
    name TEXT NOT NULL,             -- the pass's, or else its label
    label TEXT,                     -- NULL unless it has both
    kind TEXT NOT NULL,
    target TEXT NOT NULL,
    llvm TEXT NOT NULL,
    path TEXT NOT NULL,
    time INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    example TEXT NOT NULL,          -- sorts by size; ends in " FINDING-ID JOB"
    UNIQUE (job, finding)
  );
  CREATE INDEX sightings_by_finding ON sightings (finding);
  CREATE INDEX sightings_by_group ON sightings (grp, finding);
  CREATE INDEX sightings_by_name ON sightings (name, finding);
  CREATE INDEX sightings_by_label ON sightings (label);
  CREATE INDEX sightings_by_kind ON sightings (kind, finding);
  CREATE INDEX sightings_by_target ON sightings (target, finding);
  CREATE INDEX sightings_by_llvm ON sightings (llvm, finding);
  CREATE INDEX sightings_by_path ON sightings (path);
  CREATE INDEX sightings_by_time ON sightings (time);
  CREATE TABLE tallies (            -- see Tallies.h
    sweep INTEGER NOT NULL,         -- 0 for all sightings
    scope TEXT NOT NULL,
    subject TEXT NOT NULL,          -- a group's ID, or a pass's name
    count INTEGER NOT NULL,
    modules INTEGER NOT NULL,
    groups INTEGER NOT NULL,
    losses INTEGER NOT NULL,
    weight INTEGER NOT NULL,        -- what it is ranked by
    latest INTEGER NOT NULL,
    example TEXT NOT NULL,
    targets TEXT NOT NULL,
    llvms TEXT NOT NULL,
    kinds TEXT NOT NULL,
    PRIMARY KEY (sweep, scope, subject)
  ) WITHOUT ROWID;
  CREATE INDEX tallies_by_weight ON tallies (sweep, scope, weight DESC);

  CREATE TABLE sweeps (
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    name TEXT NOT NULL,
    plan TEXT NOT NULL,
    shard_count INTEGER NOT NULL,
    definition BLOB NOT NULL,
    totals BLOB                     -- NULL until it is complete
  );
  CREATE TABLE shards (             -- a row for each try
    number INTEGER PRIMARY KEY AUTOINCREMENT,
    id TEXT NOT NULL UNIQUE,
    sweep INTEGER NOT NULL REFERENCES sweeps,
    position INTEGER NOT NULL,
    state TEXT NOT NULL,
    owner INTEGER NOT NULL
  );
  CREATE INDEX sweeps_by_name ON sweeps (name);
  CREATE INDEX shards_by_sweep ON shards (sweep);
  CREATE TABLE entries (
    sweep INTEGER NOT NULL REFERENCES sweeps,
    position INTEGER NOT NULL,
    variant INTEGER NOT NULL,
    path TEXT NOT NULL,
    command TEXT NOT NULL,
    verdict TEXT NOT NULL,
    reason TEXT NOT NULL,
    subject TEXT NOT NULL,
    key TEXT NOT NULL,
    job INTEGER REFERENCES jobs,
    PRIMARY KEY (sweep, position, variant)
  );
  CREATE INDEX entries_by_subject ON entries (sweep, subject);
  CREATE INDEX entries_by_job ON entries (job);
  CREATE INDEX entries_by_verdict ON entries (sweep, verdict, job)
    WHERE verdict != 'clean';
)sql",
                                       R"sql(
  ALTER TABLE sweeps ADD COLUMN accepted INTEGER NOT NULL DEFAULT FALSE;
  -- The IDs of the groups that got past the gate here only as they were known.
  ALTER TABLE entries ADD COLUMN excused TEXT NOT NULL DEFAULT '';
  -- The path after its last slash.
  ALTER TABLE entries ADD COLUMN name TEXT AS
    (substr(path, length(rtrim(path, replace(path, '/', ''))) + 1));
  CREATE INDEX entries_by_name ON entries (sweep, name, path);

  -- gc has begun to remove it.
  ALTER TABLE sweeps ADD COLUMN removed INTEGER NOT NULL DEFAULT FALSE;
  ALTER TABLE shards ADD COLUMN started_at INTEGER NOT NULL DEFAULT 0;
  ALTER TABLE shards ADD COLUMN baseline TEXT NOT NULL DEFAULT '';
  -- Shards and uploads have owners of their own, and 4 is nobody.
  UPDATE shards SET owner = 4 WHERE owner = 0;
  UPDATE files SET owner = 4 WHERE owner = 0 AND sha256 IS NULL;

  CREATE TABLE settings (name TEXT PRIMARY KEY, value TEXT NOT NULL);
)sql",
                                       R"sql(
  -- Empty unless the entry is for a step of a build.
  ALTER TABLE entries ADD COLUMN coverage TEXT NOT NULL DEFAULT '';
)sql",
                                       R"sql(
  CREATE TABLE function_names (     -- see FunctionNames.h
    name TEXT NOT NULL,
    finding INTEGER NOT NULL REFERENCES findings ON DELETE CASCADE,
    PRIMARY KEY (name, finding)
  ) WITHOUT ROWID;
  CREATE INDEX function_names_by_finding ON function_names (finding);
  DROP INDEX findings_by_function;
  DROP INDEX findings_by_demangled;
  ALTER TABLE findings DROP COLUMN demangled;
)sql"};

/// "pblm"
static constexpr int ApplicationId = 0x70626c6d;

std::span<const char *const> migrations() { return Migrations; }

void migrate(Session &Db, std::span<const char *const> Steps) {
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

  // auto_vacuum has to be set before the first page is written.
  if (Version == 0)
    Db.exec("PRAGMA auto_vacuum = FULL");
  Db.exec("PRAGMA journal_mode = WAL");
  if (Version == Steps.size())
    return;
  SQLite::Transaction All(Db, SQLite::TransactionBehavior::IMMEDIATE);
  for (const char *Step : Steps.subspan(Version))
    Db.exec(Step);
  // Schema 1 has no groups or sightings, and SQL cannot read a report.
  if (Version == 1)
    for (Query Jobs(Db, "SELECT jobs.id FROM jobs JOIN results ON result = "
                        "results.id WHERE verdict = 'finding' ORDER BY number");
         Jobs.executeStep();)
      indexFindings(Db, Jobs.text("id"));
  if (Version > 1 && Version < 5)
    addAllFunctionNames(Db);
  // Schema 2 does not say which sweeps passed their gate.
  if (Version == 2)
    for (Query Sweeps(Db, "SELECT number FROM sweeps ORDER BY number");
         Sweeps.executeStep();)
      if (absl::Status Judged =
              acceptIfItPasses(Db, Sweeps.number("number"), {});
          !Judged.ok())
        throw std::runtime_error(std::string(Judged.message()));
  Db.exec(fmt::format("PRAGMA application_id = {}; PRAGMA user_version = {}",
                      ApplicationId, Steps.size()));
  All.commit();
  makeShrinkable(Db);
}

} // namespace passblame
