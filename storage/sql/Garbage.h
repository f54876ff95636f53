// What a retention policy does not keep. Finding it takes only reads.

#ifndef PASSBLAME_STORAGE_SQL_GARBAGE_H
#define PASSBLAME_STORAGE_SQL_GARBAGE_H

#include "proto/service.pb.h"
#include "storage/Database.h"

#include <set>
#include <vector>

namespace passblame {

/// By their numbers.
struct OldRows {
  std::vector<int64_t> Sweeps;
  /// The newest first.
  std::vector<int64_t> Jobs;
  uint32_t ExamplesKept = 0;
  /// Files that were last claimed before this time go if nothing names them.
  int64_t FilesBefore = 0;

  /// These tell what has happened since the choice was made.
  int64_t Time = 0, LastReproducer = 0;
};

/// The sweeps that running shards will be compared with.
std::set<int64_t> findBaselinesInUse(const Database &Db, Session &Sql);

OldRows findOldRows(const Database &Db, Session &Sql,
                    const v1::Retention &Policy);

/// The IDs of the files that nothing names, once \p GoneJobs are removed.
std::vector<int64_t> findUnusedFiles(Session &Sql, int64_t Before,
                                     const std::vector<int64_t> &GoneJobs = {});

/// What removing \p Old would come to. The bytes leave out the indexes.
v1::Garbage estimate(Session &Sql, const OldRows &Old);

} // namespace passblame

#endif
