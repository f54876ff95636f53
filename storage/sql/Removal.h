#ifndef PASSBLAME_STORAGE_SQL_REMOVAL_H
#define PASSBLAME_STORAGE_SQL_REMOVAL_H

#include "proto/service.pb.h"
#include "storage/Database.h"

namespace passblame {

/// Deletes one small thing, and counts it.
using RemoveOne = std::function<void(Session &, size_t Index, v1::Garbage &)>;

/// Calls \p Remove for each index below \p Count. It does so in short
/// transactions, which need little room, and lets other writers in between
/// them. What they delete is added to \p Removed.
absl::Status removeInSteps(Database &Db, size_t Count, const RemoveOne &Remove,
                           v1::Garbage &Removed);

} // namespace passblame

#endif
