#ifndef PASSBLAME_SUPPORT_DATABASEFILES_H
#define PASSBLAME_SUPPORT_DATABASEFILES_H

#include <filesystem>

namespace passblame {

/// Turns "a.db-wal" and the like into "a.db". Other names stay as they are.
std::string withoutDatabaseSuffix(const std::string &Path);

/// Whether \p Path is a database that passblame has opened, or one of the files
/// that it keeps beside one. This opens nothing: closing such a file would drop
/// the locks that SQLite has on it in this process.
bool isDatabaseFile(const std::filesystem::path &Path);

} // namespace passblame

#endif
