#ifndef PASSBLAME_STORAGE_RETENTION_H
#define PASSBLAME_STORAGE_RETENTION_H

#include "proto/service.pb.h"
#include "storage/Database.h"

namespace passblame {

/// Removes what \p Policy does not keep, in one transaction.
absl::StatusOr<v1::Garbage> collectGarbage(Database &Db,
                                           const v1::Retention &Policy);

} // namespace passblame

#endif
