#include "client/base/Output.h"

#include "client/base/Files.h"
#include "support/DatabaseFiles.h"
#include "support/process/Scratch.h"

#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <fstream>
#include <set>
#include <sys/stat.h>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;
using Producer = std::function<absl::Status(const Append &)>;

/// The path that reserveOutput got. It is set before any other thread starts.
static std::string Reserved;

static absl::Status cannotWrite(const std::string &Path, int Error = errno) {
  return absl::DataLossError(
      fmt::format("cannot write {}: {}", Path, std::strerror(Error)));
}

static bool isMountedFile(const std::string &Path) {
  struct statx Status = {};
  statx(AT_FDCWD, Path.c_str(), 0, STATX_TYPE, &Status);
  return S_ISREG(Status.stx_mode) &&
         (Status.stx_attributes & STATX_ATTR_MOUNT_ROOT);
}

/// A device, a pipe, a file that is mounted into a container and what the shell
/// has opened cannot be replaced.
static bool isStream(const std::string &Path) {
  std::error_code Missing;
  return Path == "-" || Path.starts_with("/dev/std") ||
         Path.starts_with("/dev/fd/") || Path.starts_with("/proc/") ||
         fs::is_other(Path, Missing) || isMountedFile(Path);
}

/// Follows links, even to a file that does not exist yet.
static fs::path targetOf(fs::path Path) {
  constexpr int MaxLinks = 40;
  std::error_code Missing;
  for (int Links = 0; Links < MaxLinks && fs::is_symlink(Path, Missing);
       ++Links)
    Path = Path.parent_path() / fs::read_symlink(Path);
  return fs::absolute(Path);
}

/// Gives \p Work a temporary folder in \p Folder, and turns exceptions into
/// errors about \p Name.
static absl::Status
stageIn(const fs::path &Folder, const std::string &Name,
        const std::function<absl::Status(const fs::path &)> &Work) {
  try {
    Scratch Stage(Folder);
    return Work(Stage.path());
  } catch (const std::system_error &Failure) {
    return cannotWrite(Name, Failure.code().value());
  }
}

static absl::Status doNothing(const fs::path &) { return absl::OkStatus(); }

/// Unlike isDatabaseFile, this finds a backup that passblame has never opened.
static bool isSqlite(const std::string &Path) {
  constexpr std::string_view Magic = "SQLite format 3";
  std::string Start(Magic.size(), '\0');
  std::ifstream(Path).read(Start.data(), std::ssize(Start));
  return Start == Magic;
}

absl::Status checkNoDatabase(const std::string &Output) {
  std::error_code Missing;
  if (Output != "-" &&
      (isDatabaseFile(targetOf(Output)) ||
       (fs::is_regular_file(Output, Missing) && isSqlite(Output))))
    return absl::InvalidArgumentError(
        Output + " is a database, or belongs to one; name another output");
  return absl::OkStatus();
}

absl::Status reserveOutput(const std::string &Path) {
  RETURN_IF_ERROR(checkNoDatabase(Path));
  std::error_code Missing;
  if (Path != "-" && fs::is_regular_file(Path, Missing))
    Reserved = Path;
  if (isStream(Path))
    return absl::OkStatus();
  if (fs::is_directory(Path, Missing) || Path.ends_with('/'))
    return cannotWrite(Path, EISDIR);
  if (access(Path.c_str(), W_OK) != 0 && errno != ENOENT)
    return cannotWrite(Path);
  fs::path Folder = targetOf(Path).parent_path();
  return stageIn(Folder,
                 fmt::format("{} into its folder {}", Path, Folder.string()),
                 doNothing);
}

absl::Status checkInput(const std::string &Path) {
  std::error_code Missing;
  if (!Reserved.empty() &&
      fs::equivalent(Path == "-" ? "/dev/stdin" : Path, Reserved, Missing))
    return absl::InvalidArgumentError(
        Reserved + " is an input of this command; name another output");
  if (Path != "-" && isDatabaseFile(Path))
    return cannotRead(Path, "it is a database");
  return absl::OkStatus();
}

/// Errors name the file as \p Name.
static absl::Status writeNew(const fs::path &Path, mode_t Mode,
                             const std::string &Name, const Producer &Produce) {
  std::unique_ptr<FILE, int (*)(FILE *)> Out(
      fdopen(open(Path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, Mode),
             "wb"),
      std::fclose);
  if (!Out)
    return cannotWrite(Name);
  absl::Status Written;
  absl::Status Produced = Produce([&](std::string_view Bytes) {
    if (std::fwrite(Bytes.data(), 1, Bytes.size(), Out.get()) < Bytes.size())
      Written = cannotWrite(Name);
    return Written.ok();
  });
  RETURN_IF_ERROR(Written);
  RETURN_IF_ERROR(Produced);
  // Without fsync, a power cut could leave the name without the content.
  if (std::fflush(Out.get()) || fsync(fileno(Out.get())))
    return cannotWrite(Name);
  return absl::OkStatus();
}

static absl::Status replace(const std::string &Path, mode_t Mode,
                            const Producer &Produce) {
  fs::path Target = targetOf(Path);
  return stageIn(Target.parent_path(), Path, [&](const fs::path &Stage) {
    fs::path New = Stage / "output";
    RETURN_IF_ERROR(writeNew(New, Mode, Path, Produce));
    if (struct stat Old = {}; stat(Target.c_str(), &Old) == 0) {
      std::ignore = chown(New.c_str(), Old.st_uid, Old.st_gid);
      chmod(New.c_str(), Old.st_mode & 0777);
    }
    fs::rename(New, Target);
    return absl::OkStatus();
  });
}

static Producer producerOf(std::string_view Content) {
  return [Content](const Append &Add) {
    Add(Content);
    return absl::OkStatus();
  };
}

absl::Status writeOutput(const std::string &Path, std::string_view Content) {
  return isStream(Path) ? writeContent(Path, Content)
                        : replace(Path, 0666, producerOf(Content));
}

absl::Status writePrivateOutput(const std::string &Path,
                                const Producer &Produce) {
  return replace(Path, 0600, Produce);
}

absl::Status checkOutputFolder(const std::string &Folder) {
  std::error_code Failed;
  if (!fs::exists(fs::symlink_status(Folder, Failed))) {
    // The folder is made only once its files are ready, so try its parent.
    fs::path Parent = fs::absolute(Folder);
    while (Parent.has_relative_path() && !fs::exists(Parent, Failed))
      Parent = Parent.parent_path();
    return stageIn(Parent, Folder, doNothing);
  }
  if (!fs::is_directory(Folder, Failed) || !fs::is_empty(Folder, Failed))
    return absl::InvalidArgumentError(Folder +
                                      " exists and is not an empty folder; "
                                      "remove it, or name another with -o");
  return stageIn(Folder, Folder, doNothing);
}

absl::Status writeOutputFolder(const std::string &Folder,
                               const std::map<std::string, std::string> &Files,
                               const std::string &Program) {
  // The work may have taken long enough for the folder to have been filled.
  RETURN_IF_ERROR(checkOutputFolder(Folder));
  fs::path Target = fs::weakly_canonical(fs::absolute(Folder));
  if (!Target.has_filename())
    Target = Target.parent_path();
  bool Exists = fs::exists(Target);
  // If this fails, so does the writing below, which reports it.
  std::error_code Ignored;
  fs::create_directories(Target.parent_path(), Ignored);
  auto Write = [&](const fs::path &Stage) {
    fs::create_directory(Stage / "new");
    std::set<fs::path> AtTop;
    for (const auto &[Name, Content] : Files) {
      AtTop.insert(*fs::path(Name).begin());
      fs::create_directories((Stage / "new" / Name).parent_path());
      RETURN_IF_ERROR(writeNew(Stage / "new" / Name,
                               Name == Program ? 0777 : 0666, Folder,
                               producerOf(Content)));
    }
    // An existing folder is kept, because it may be a mount point or the
    // working directory of the user's shell.
    withoutInterruption([&] {
      if (!Exists)
        return fs::rename(Stage / "new", Target);
      for (const fs::path &Name : AtTop)
        fs::rename(Stage / "new" / Name, Target / Name);
    });
    return absl::OkStatus();
  };
  return stageIn(Exists ? Target : Target.parent_path(), Folder, Write);
}

} // namespace passblame
