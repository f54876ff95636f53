#ifndef PASSBLAME_STORAGE_SQL_SWEEPROWS_H
#define PASSBLAME_STORAGE_SQL_SWEEPROWS_H

#include "proto/sweep.pb.h"
#include "storage/Database.h"
#include "storage/sql/Rows.h"

namespace passblame {

/// A row of `shards` with this position is for no shard. See holdSweep().
inline constexpr int64_t HoldPosition = -1;

/// Reads a sweep with its shards, its state and its totals.
v1::Sweep readSweep(const Database &Db, Session &Sql, int64_t Number);

v1::Totals countEntries(Session &Sql, int64_t Sweep,
                        std::optional<uint32_t> Shard);

} // namespace passblame

#endif
