// Finds what a retention policy does not keep. These functions only read.

#ifndef PASSBLAME_STORAGE_SQL_GARBAGE_H
#define PASSBLAME_STORAGE_SQL_GARBAGE_H

#include "proto/service.pb.h"
#include "storage/Database.h"

#include <set>
#include <vector>

namespace passblame {

/// The numbers of the rows to remove.
struct OldRows {
  std::vector<int64_t> Sweeps;
  /// The newest job comes first.
  std::vector<int64_t> Jobs;
  uint32_t ExamplesKept = 0;
  /// A file that was last claimed before this time is removed if unused.
  int64_t FilesBefore = 0;

  /// These show later which shards and reproducers came after this search.
  int64_t Time = 0, LastReproducer = 0;
};

/// Returns the sweeps that running shards will be compared with.
std::set<int64_t> findBaselinesInUse(const Database &Db, Session &Sql);

OldRows findOldRows(const Database &Db, Session &Sql,
                    const v1::Retention &Policy);

/// Returns the IDs of the files that nothing uses, once \p GoneJobs are
/// removed.
std::vector<int64_t> findUnusedFiles(Session &Sql, int64_t Before,
                                     const std::vector<int64_t> &GoneJobs = {});

/// Counts what removing \p Old would free. The bytes leave out the indexes.
v1::Garbage estimate(Session &Sql, const OldRows &Old);

} // namespace passblame

#endif
