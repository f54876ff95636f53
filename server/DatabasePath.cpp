#include "server/DatabasePath.h"

#include "support/UserFolders.h"

namespace passblame {

namespace fs = std::filesystem;

absl::StatusOr<fs::path> defaultDatabase() {
  if (absl::StatusOr<fs::path> Folder = dataFolder(); Folder.ok())
    return *Folder / "passblame.db";
  return absl::InternalError("HOME is not set, so there is no place for the "
                             "database; name one with --db");
}

static void makePrivate(const fs::path &Database) {
  // Opening the database reports a folder that cannot be used.
  std::error_code Ignored;
  auto Tighten = [&](const fs::path &Path) {
    fs::permissions(Path, fs::perms::group_all | fs::perms::others_all,
                    fs::perm_options::remove, Ignored);
  };
  fs::path Folder = Database.parent_path();
  fs::create_directories(Folder, Ignored);
  if (!fs::is_symlink(Folder, Ignored))
    Tighten(Folder);
  // A link can lead to a database that somebody has shared with a group.
  bool IsLinked =
      fs::is_symlink(Folder, Ignored) || fs::is_symlink(Database, Ignored);
  fs::perms Mode = fs::status(Database, Ignored).permissions();
  if (IsLinked && (Mode & fs::perms::group_write) != fs::perms::none)
    return;
  for (const char *Suffix : {"", "-wal", "-shm"})
    Tighten(fs::weakly_canonical(Database, Ignored).string() + Suffix);
}

absl::StatusOr<std::string> chooseDatabase(const Settings &Config) {
  absl::StatusOr<fs::path> Default = defaultDatabase();
  if (Config.Database.empty())
    RETURN_IF_ERROR(Default.status());
  std::string Chosen =
      Config.Database.empty() ? Default->string() : Config.Database;
  std::error_code Missing;
  if (Default.ok() && fs::absolute(Chosen, Missing).lexically_normal() ==
                          Default->lexically_normal())
    makePrivate(*Default);

  // If permission is denied, opening the database gives the better message.
  uintmax_t Size = fs::file_size(Chosen, Missing);
  if (Config.NeedsDatabase && Missing != std::errc::permission_denied &&
      (Missing || Size == 0))
    return absl::NotFoundError(
        "there is no database " + Chosen +
        "; name one with --db, or a daemon with --server");
  return Chosen;
}

} // namespace passblame
