#include "storage/sql/Disk.h"

#include "storage/sql/Sql.h"
#include "support/process/FileDescriptor.h"

#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <sqlite3.h>
#include <sys/stat.h>

namespace passblame {

namespace fs = std::filesystem;

/// Closing any descriptor of a file drops the locks that SQLite has on it in
/// this process, so this function never opens a file that exists.
static bool create(const std::string &Path) {
  if (access(Path.c_str(), F_OK) == 0)
    return true;
  FileDescriptor File(open(Path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600));
  return File.isOpen();
}

/// Throws an error that starts with \p Prefix. SQLite's would not say why.
static void requireWritable(const std::string &Path,
                            const std::string &Prefix) {
  if (create(Path) &&
      faccessat(AT_FDCWD, Path.c_str(), R_OK | W_OK, AT_EACCESS) == 0)
    return;
  std::string Message = Prefix + std::strerror(errno);
  if (errno == EACCES)
    Message += "; its owner can share it with a group, or serve it with "
               "passblamed and give you a token";
  throw std::runtime_error(Message);
}

std::string prepareFiles(const std::string &Database) {
  requireWritable(Database, "");
  // All names of one database have to lead to the same locks.
  std::string Real = fs::canonical(Database);
  struct stat Main = {};
  stat(Real.c_str(), &Main);
  if (!S_ISREG(Main.st_mode))
    throw std::runtime_error("it is not a file");
  for (const char *Suffix : {"-locks", "-reserve"}) {
    std::string Path = Real + Suffix;
    requireWritable(Path, Path + ": ");
    // Only root can give a file away, and only its owner can change the rest.
    if (lchown(Path.c_str(), Main.st_uid, Main.st_gid) != 0)
      std::ignore = lchown(Path.c_str(), -1, Main.st_gid);
    fchmodat(AT_FDCWD, Path.c_str(), Main.st_mode & 0666, AT_SYMLINK_NOFOLLOW);
  }
  return Real;
}

int64_t usedBytes(Session &Sql) {
  Query Row =
      queryRow(Sql, "SELECT (page_count - freelist_count) * page_size AS bytes "
                    "FROM pragma_page_count, pragma_freelist_count, "
                    "pragma_page_size");
  return Row.number("bytes");
}

static FileDescriptor openReserve(const std::string &Database) {
  return FileDescriptor(open((Database + "-reserve").c_str(),
                             O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600));
}

static constexpr int64_t Mib = 1 << 20, MaxReserve = 16 * Mib;

int64_t fullReserveSize(Session &Sql) {
  // This is enough to empty the WAL into the database, and then to delete a
  // little.
  return std::min((usedBytes(Sql) / Mib + 1) * Mib, MaxReserve);
}

void fillReserve(Session &Sql) {
  std::error_code Missing;
  auto Size = static_cast<int64_t>(
      fs::file_size(Sql.getFilename() + "-reserve", Missing));
  if (Size >= MaxReserve)
    return;
  int64_t Wanted = fullReserveSize(Sql);
  if (Size >= Wanted)
    return;
  FileDescriptor File = openReserve(Sql.getFilename());
  int Error = File.isOpen() ? posix_fallocate(File.fd(), 0, Wanted) : errno;
  if (Error == ENOSPC || Error == EDQUOT)
    throw SQLite::Exception(sqlite3_errstr(SQLITE_FULL), SQLITE_FULL);
  if (Error)
    throw std::runtime_error(Sql.getFilename() +
                             "-reserve: " + std::strerror(Error));
}

void releaseReserve(const std::string &Database, int64_t Bytes) {
  FileDescriptor File = openReserve(Database);
  int64_t Size = std::max<int64_t>(lseek(File.fd(), 0, SEEK_END), 0);
  std::ignore = ftruncate(File.fd(), Size - std::min(Size, Bytes));
}

void restoreReserve(const std::string &Database, int64_t FullSize) {
  constexpr int64_t Step = 4096;
  FileDescriptor File = openReserve(Database);
  int64_t Size = lseek(File.fd(), 0, SEEK_END);
  while (Size < FullSize && posix_fallocate(File.fd(), Size, Step) == 0)
    Size += Step;
}

void makeShrinkable(Session &Sql) {
  if (Sql.execAndGet("PRAGMA auto_vacuum").getInt() != 0)
    return;
  // The rows are copied to a temporary file, and from there to the WAL.
  if (static_cast<int64_t>(fs::space(Sql.getFilename()).available) <
      3 * usedBytes(Sql))
    return;
  Sql.tryExec("PRAGMA temp_store = FILE; PRAGMA auto_vacuum = FULL; VACUUM");
  Sql.exec("PRAGMA temp_store = MEMORY");
}

} // namespace passblame
