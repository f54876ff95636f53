#ifndef PASSBLAME_STORAGE_REPRODUCERS_H
#define PASSBLAME_STORAGE_REPRODUCERS_H

#include "proto/job.pb.h"
#include "storage/Database.h"

namespace passblame {

/// Stores a reproducer of \p Finding. Both that and the reproducer's input have
/// to be in the store.
absl::StatusOr<v1::Reproducer>
putReproducer(Database &Db, const v1::Finding &Finding, v1::Reproducer New);

absl::StatusOr<v1::Reproducer>
getReproducer(Database &Db, const v1::Finding &Finding, bool IsReduced);

} // namespace passblame

#endif
