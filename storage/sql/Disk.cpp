#include "storage/sql/Disk.h"

#include "storage/sql/Sql.h"

#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <sqlite3.h>
#include <sys/stat.h>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

/// Closing any descriptor of a file drops the locks that SQLite has on it in
/// this process, so this opens none that exists.
static bool create(const std::string &Path) {
  if (access(Path.c_str(), F_OK) == 0)
    return true;
  int File = open(Path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0600);
  return File >= 0 && close(File) == 0;
}

std::string prepareFiles(const std::string &Database) {
  // SQLite's own message would not say why.
  auto Require = [](const std::string &Path, const std::string &Subject) {
    if (!create(Path) ||
        faccessat(AT_FDCWD, Path.c_str(), R_OK | W_OK, AT_EACCESS))
      throw std::runtime_error(
          Subject + std::strerror(errno) +
          (errno == EACCES ? "; its owner can share it with a group, or serve "
                             "it with passblamed and give you a token"
                           : ""));
  };
  Require(Database, "");
  // All names of one database have to lead to the same locks.
  std::string Real = fs::canonical(Database);
  struct stat Model = {};
  stat(Real.c_str(), &Model);
  if (!S_ISREG(Model.st_mode))
    throw std::runtime_error("it is not a file");
  for (const char *Suffix : {"-locks", "-reserve"}) {
    std::string Path = Real + Suffix;
    Require(Path, Path + ": ");
    // Only root can give a file away, and only its owner can change the rest.
    if (lchown(Path.c_str(), Model.st_uid, Model.st_gid) != 0)
      std::ignore = lchown(Path.c_str(), -1, Model.st_gid);
    fchmodat(AT_FDCWD, Path.c_str(), Model.st_mode & 0666, AT_SYMLINK_NOFOLLOW);
  }
  return Real;
}

int64_t usedBytes(Session &Sql) {
  Query Row(Sql, "SELECT (page_count - freelist_count) * page_size AS bytes "
                 "FROM pragma_page_count, pragma_freelist_count, "
                 "pragma_page_size");
  Row.executeStep();
  return Row.number("bytes");
}

static int openReserve(const std::string &Database) {
  return open((Database + "-reserve").c_str(),
              O_RDWR | O_CREAT | O_NOFOLLOW | O_CLOEXEC, 0600);
}

static constexpr int64_t Mib = 1 << 20, MaxReserve = 16 * Mib;

int64_t fullReserveSize(Session &Sql) {
  // Enough to empty the WAL into the database, and then to delete a little.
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
  int File = openReserve(Sql.getFilename());
  int Error = File < 0 ? errno : posix_fallocate(File, 0, Wanted);
  close(File);
  if (Error == ENOSPC || Error == EDQUOT)
    throw SQLite::Exception(sqlite3_errstr(SQLITE_FULL), SQLITE_FULL);
  if (Error)
    throw std::runtime_error(Sql.getFilename() +
                             "-reserve: " + std::strerror(Error));
}

void releaseReserve(const std::string &Database, int64_t Bytes) {
  int File = openReserve(Database);
  int64_t Size = std::max<int64_t>(lseek(File, 0, SEEK_END), 0);
  std::ignore = ftruncate(File, Size - std::min(Size, Bytes));
  close(File);
}

void restoreReserve(const std::string &Database, int64_t FullSize) {
  constexpr int64_t Step = 4096;
  int File = openReserve(Database);
  int64_t Size = lseek(File, 0, SEEK_END);
  while (Size < FullSize && posix_fallocate(File, Size, Step) == 0)
    Size += Step;
  close(File);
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
