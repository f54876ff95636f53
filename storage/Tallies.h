// Sums over sightings, by group and by pass. They are kept up to date for each
// combination of target, LLVM, kind and pass, and kept for each complete sweep,
// so that a list costs the same however much is stored.

#ifndef PASSBLAME_STORAGE_TALLIES_H
#define PASSBLAME_STORAGE_TALLIES_H

#include "storage/Sql.h"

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
/// Starts over, after sightings have been removed.
void retally(Session &Sql);

/// A condition on sightings: their job is of an entry that meets \p Condition.
std::string ofEntries(const std::string &Condition);

} // namespace passblame

#endif
