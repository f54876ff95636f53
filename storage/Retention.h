#ifndef PASSBLAME_STORAGE_RETENTION_H
#define PASSBLAME_STORAGE_RETENTION_H

#include "proto/service.pb.h"
#include "storage/Database.h"

namespace passblame {

/// Removes what \p Policy does not keep, while others go on working. If it is
/// cut short, the database is sound, and the next call does the rest.
absl::StatusOr<v1::Garbage> collectGarbage(Database &Db,
                                           const v1::Retention &Policy);

} // namespace passblame

#endif
