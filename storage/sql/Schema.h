#ifndef PASSBLAME_STORAGE_SQL_SCHEMA_H
#define PASSBLAME_STORAGE_SQL_SCHEMA_H

#include <span>

namespace passblame {

class Session;

/// Entry N takes a database from schema version N to N + 1. Released entries
/// never change.
std::span<const char *const> migrations();

/// Applies the \p Steps that \p Db lacks, all or none. Throws
/// std::runtime_error, as SQLiteCpp does.
void migrate(Session &Db, std::span<const char *const> Steps = migrations());

} // namespace passblame

#endif
