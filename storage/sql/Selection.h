#ifndef PASSBLAME_STORAGE_SQL_SELECTION_H
#define PASSBLAME_STORAGE_SQL_SELECTION_H

#include "proto/sweep.pb.h"
#include "storage/sql/Rows.h"
#include "storage/sql/Tallies.h"

namespace passblame {

/// The sightings that match a filter, as a condition in SQL.
class Selection {
public:
  static absl::StatusOr<Selection> of(Session &Sql, const v1::Filter &Wanted);
  /// Selects the sightings of a sweep, or of one of its shards.
  static Selection ofSweep(Session &Sql, int64_t Sweep,
                           std::optional<uint32_t> Shard = std::nullopt);

  /// Prepares \p Text, in which the table `seen` has these sightings.
  Query query(Session &Sql, const std::string &Text) const;

  /// Returns rows of `tallies` for these sightings, by falling weight.
  Query tallies(Session &Sql, Per Subject, int64_t Offset = 0,
                int64_t Limit = -1) const;
  absl::StatusOr<std::vector<v1::Group>> groups(Session &Sql) const;

private:
  /// Returns the SQL parameter that stands for \p Value.
  std::string bind(std::string Value);
  void require(const std::string &Condition);
  /// Requires that \p Column is \p Value, and returns the parameter for that.
  std::string requireEqual(const char *Column, const std::string &Value);
  void choosePass(Session &Sql, const std::string &Name);
  void chooseTarget(Session &Sql, const std::string &Start);
  void chooseFunction(Session &Sql, const std::string &Name);
  Query prepare(Session &Sql, const std::string &Text) const;

  std::string Conditions = "TRUE";
  std::vector<std::string> Values;

  /// Whether the members below express all the conditions. Only then can stored
  /// tallies answer for this selection.
  bool IsTallied = true;
  int64_t Sweep = 0;
  static constexpr const char *Any = "NULL";
  std::string Target = Any, Llvm = Any, Kind = Any, Pass = Any, Group = Any;
};

/// Reads the group at which a query of Selection::tallies stands.
absl::StatusOr<v1::Group> readGroup(Session &Sql, Query &Tally);

/// Returns the condition that an entry is of this sweep, and of this shard if
/// one is given.
std::string inScope(int64_t Sweep, std::optional<uint32_t> Shard);

} // namespace passblame

#endif
