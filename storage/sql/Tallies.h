// Sums over sightings, by group and by pass. They are kept up to date for each
// combination of target, LLVM, kind and pass, and kept for each complete sweep,
// so that a list costs the same however much is stored.

#ifndef PASSBLAME_STORAGE_SQL_TALLIES_H
#define PASSBLAME_STORAGE_SQL_TALLIES_H

#include "storage/sql/Sql.h"

#include <set>

namespace passblame {

/// What each tally is of.
enum class Per { Group, Pass };

/// A SELECT of the columns of `tallies` from scope on, summed now over the
/// sightings that meet \p Condition.
std::string sumUp(Per Subject, const std::string &Condition);

/// The `scope` of the tallies for these SQL values, of which NULL means any.
std::string scopeOf(const std::string &IsPerPass, const std::string &Target,
                    const std::string &Llvm, const std::string &Kind,
                    const std::string &Pass);

/// Adds the newest sighting, which has this number.
void tallySighting(Session &Sql, int64_t Number);
/// Keeps the sums of a sweep that has become complete.
void tallySweep(Session &Sql, int64_t Sweep);

/// Sums cannot follow the removal of a sighting, and adding them up again takes
/// long. So a reader does that, and a writer only stores the result.
struct FreshTallies {
  /// Each is a row of `tallies` from scope on.
  std::vector<std::vector<std::string>> Rows;
  int64_t LastSighting = 0;
};
FreshTallies sumUpWithout(Session &Sql, const std::vector<int64_t> &Jobs);
/// Also adds the sightings that have come since.
void replaceTallies(Session &Sql, const FreshTallies &Fresh);
/// The jobs that the sums over all sightings name as examples.
std::set<int64_t> exampleJobs(Session &Sql);

/// A condition on sightings: their job is of an entry that meets \p Condition.
std::string ofEntries(const std::string &Condition);

} // namespace passblame

#endif
