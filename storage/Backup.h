// Consistent copies of a database that others may be writing to. Only SQLite
// reads the original: its bytes alone may be torn, and closing the file would
// drop the locks that this process has on it.

#ifndef PASSBLAME_STORAGE_BACKUP_H
#define PASSBLAME_STORAGE_BACKUP_H

#include "storage/Database.h"

namespace passblame {

/// Passes a copy of \p Db to \p Take, in chunks, until that returns false.
absl::Status backUp(Database &Db,
                    const std::function<bool(std::string_view)> &Take);

/// Copies a database of any schema to a new file. It need not be writable, nor
/// on a local file system unless it is in use.
absl::Status copyDatabase(const std::string &From, const std::string &To);

} // namespace passblame

#endif
