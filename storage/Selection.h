#ifndef PASSBLAME_STORAGE_SELECTION_H
#define PASSBLAME_STORAGE_SELECTION_H

#include "proto/sweep.pb.h"
#include "storage/Rows.h"

namespace passblame {

/// The sightings that a filter lets through.
class Selection {
public:
  static absl::StatusOr<Selection> of(SQLite::Database &Sql,
                                      const v1::Filter &Wanted);
  /// Those of a sweep, or of one of its shards.
  static Selection ofSweep(int64_t Sweep, std::optional<uint32_t> Shard);

  /// Prepares \p Text, in which the table `seen` has a row for each sighting,
  /// with the columns of findings, `job`, `path`, `llvm`, `size` and `time`.
  Query query(SQLite::Database &Sql, const std::string &Text) const;

  /// The largest first, from \p Offset on.
  absl::StatusOr<std::vector<v1::Group>>
  groups(SQLite::Database &Sql, int64_t Offset = 0, int64_t Limit = -1) const;

private:
  /// In \p Condition, each $ stands for \p Value.
  void require(const std::string &Condition, std::string Value = "");

  std::string Conditions = "TRUE";
  std::vector<std::string> Values;
};

/// A condition on entries: they are of this sweep, and of this shard if any.
std::string inScope(int64_t Sweep, std::optional<uint32_t> Shard);

} // namespace passblame

#endif
