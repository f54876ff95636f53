#ifndef PASSBLAME_STORAGE_REPRODUCERS_H
#define PASSBLAME_STORAGE_REPRODUCERS_H

#include "proto/job.pb.h"
#include "storage/Database.h"

namespace passblame {

/// Its finding and its input have to be stored.
absl::StatusOr<v1::Reproducer> putReproducer(Database &Db, v1::Reproducer New);

absl::StatusOr<v1::Reproducer>
getReproducer(Database &Db, const std::string &FindingId, bool IsReduced);

} // namespace passblame

#endif
