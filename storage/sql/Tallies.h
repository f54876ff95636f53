// A tally holds the counts of one group or of one pass, summed over sightings.
// The table `tallies` keeps them for each complete sweep, and up to date for
// each filter by target, LLVM, kind and pass. So a list costs the same however
// much is stored.

#ifndef PASSBLAME_STORAGE_SQL_TALLIES_H
#define PASSBLAME_STORAGE_SQL_TALLIES_H

#include "storage/sql/Sql.h"

#include <set>

namespace passblame {

/// The subject of a tally.
enum class Per { Group, Pass };

/// Returns a SELECT that computes tallies from the sightings that meet
/// \p Condition. It has the columns of `tallies` from `scope` on.
std::string selectTallies(Per Subject, const std::string &Condition);

/// Returns the `scope` of the tallies for a filter. The arguments are SQL
/// expressions, and NULL means any value.
std::string scopeOf(const std::string &IsPerPass, const std::string &Target,
                    const std::string &Llvm, const std::string &Kind,
                    const std::string &Pass);

/// Adds the newest sighting, which has this number.
void tallySighting(Session &Sql, int64_t Number);
/// Stores the tallies of a sweep that has become complete.
void tallySweep(Session &Sql, int64_t Sweep);

/// A sighting cannot be subtracted from a tally, and counting again takes long.
/// So a reader counts, and a writer only stores the result.
struct FreshTallies {
  /// Each is a row of `tallies` from scope on.
  std::vector<std::vector<std::string>> Rows;
  int64_t LastSighting = 0;
};
FreshTallies recountWithout(Session &Sql, const std::vector<int64_t> &Jobs);
/// Stores \p Fresh, and adds the sightings that have come since it was counted.
void replaceTallies(Session &Sql, const FreshTallies &Fresh);
/// Returns the jobs that the tallies over all sightings name as examples.
std::set<int64_t> exampleJobs(Session &Sql);

/// Returns the condition that a sighting's job belongs to an entry that meets
/// \p Condition.
std::string ofEntries(const std::string &Condition);

} // namespace passblame

#endif
