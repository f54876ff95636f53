// Lists findings in sum: by group, and by pass.

#ifndef PASSBLAME_STORAGE_GROUPS_H
#define PASSBLAME_STORAGE_GROUPS_H

#include "proto/sweep.pb.h"
#include "storage/Database.h"

#include <map>

namespace passblame {

absl::StatusOr<v1::Group> getGroup(Database &Db, const std::string &Id);
absl::StatusOr<v1::GroupList> listGroups(Database &Db, const v1::Page &Page,
                                         const v1::Filter &Wanted);
absl::StatusOr<v1::PassRanking> rankPasses(Database &Db, const v1::Page &Page,
                                           const v1::Filter &Wanted);

/// Maps the ID of each group that is triaged to where it is reported.
using KnownGroups = std::map<std::string, std::string>;
absl::StatusOr<KnownGroups> findKnownGroups(Database &Db);

/// Notes where a group is reported. An empty \p Url reopens it.
absl::StatusOr<v1::Group> triage(Database &Db, const std::string &Id,
                                 const std::string &Url);

} // namespace passblame

#endif
