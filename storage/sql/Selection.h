#ifndef PASSBLAME_STORAGE_SQL_SELECTION_H
#define PASSBLAME_STORAGE_SQL_SELECTION_H

#include "proto/sweep.pb.h"
#include "storage/sql/Rows.h"
#include "storage/sql/Tallies.h"

namespace passblame {

/// The sightings that a filter lets through.
class Selection {
public:
  static absl::StatusOr<Selection> of(Session &Sql, const v1::Filter &Wanted);
  /// Those of a sweep, or of one of its shards.
  static Selection ofSweep(Session &Sql, int64_t Sweep,
                           std::optional<uint32_t> Shard = std::nullopt);

  /// Prepares \p Text, in which the table `seen` has these sightings.
  Query query(Session &Sql, const std::string &Text) const;

  /// Their sums, as rows of `tallies`: the heaviest first, from \p Offset on.
  Query tallies(Session &Sql, Per Subject, int64_t Offset, int64_t Limit) const;
  absl::StatusOr<std::vector<v1::Group>>
  groups(Session &Sql, int64_t Offset = 0, int64_t Limit = -1) const;

private:
  /// Returns the SQL parameter that stands for \p Value.
  std::string bind(std::string Value);
  void require(const std::string &Condition);
  /// Requires that \p Column is \p Value, and returns the parameter for that.
  std::string pin(const char *Column, const std::string &Value);
  void choosePass(Session &Sql, const std::string &Name);
  void chooseTarget(Session &Sql, const std::string &Start);
  Query prepare(Session &Sql, const std::string &Text) const;

  std::string Conditions = "TRUE";
  std::vector<std::string> Values;

  /// Whether the conditions say no more than the members below, for which sums
  /// may be stored.
  bool IsTallied = true;
  int64_t Sweep = 0;
  static constexpr const char *Any = "NULL";
  std::string Target = Any, Llvm = Any, Kind = Any, Pass = Any, Group = Any;
};

/// A condition on entries: they are of this sweep, and of this shard if any.
std::string inScope(int64_t Sweep, std::optional<uint32_t> Shard);

} // namespace passblame

#endif
