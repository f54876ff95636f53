// A database's files, and the room that they take. These functions throw
// std::runtime_error, as SQLiteCpp does.

#ifndef PASSBLAME_STORAGE_SQL_DISK_H
#define PASSBLAME_STORAGE_SQL_DISK_H

#include <cstdint>
#include <string>

namespace passblame {

class Session;

/// Makes the database, for its owner alone, if it is missing. Gives the files
/// beside it the database's owner, group and mode. Returns its real path.
std::string prepareFiles(const std::string &Database);

/// Deleting rows takes room too. So the "-reserve" file holds some, which only
/// those who delete may use. This throws if it cannot reach its full size.
void fillReserve(Session &Sql);
void releaseReserve(const std::string &Database, int64_t Bytes = INT64_MAX);
/// Takes as much of \p FullSize as the disk has, before others do.
void restoreReserve(const std::string &Database, int64_t FullSize);
int64_t fullReserveSize(Session &Sql);

/// Rewrites a database of an earlier release so that it shrinks as rows are
/// deleted. Does nothing if it does so already, or if the disk lacks the room.
void makeShrinkable(Session &Sql);

/// Returns the size of the database without its free pages.
int64_t usedBytes(Session &Sql);

} // namespace passblame

#endif
