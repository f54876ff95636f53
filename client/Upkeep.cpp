// The commands that look after the database.

#include "client/Commands.h"
#include "client/base/Files.h"
#include "client/base/Output.h"

#include <fmt/format.h>

namespace passblame {

namespace fs = std::filesystem;

static std::string describe(const v1::Garbage &Removed, const Style &) {
  return fmt::format(
      "{} {}, {}, {} and {}: {:.1f} MiB\nkept {} of groups that still fail\n",
      Removed.dry_run() ? "would remove" : "removed",
      count(Removed.sweeps(), "sweep", "sweeps"),
      count(Removed.jobs(), "job", "jobs"),
      count(Removed.findings(), "finding", "findings"),
      count(Removed.files(), "file", "files"),
      static_cast<double>(Removed.bytes()) / (1 << 20),
      count(Removed.examples_kept(), "old example", "old examples"));
}

Exit collectGarbage(Console &User, const v1::Retention &Policy) {
  User.Where.NeedsDatabase = true;
  ASSIGN_OR_RETURN(Connection * To, User.service());
  ASSIGN_OR_RETURN(v1::Garbage Removed, To->collectGarbage(Policy));
  User.print(Removed, describe);
  return ExitClean;
}

Exit backUp(Console &User, const std::string &Path) {
  if (Path == "-")
    return absl::InvalidArgumentError(
        "a backup does not go to standard output; name a new file");
  // It may be the database itself, or the only good backup.
  if (std::error_code Missing; fs::exists(fs::symlink_status(Path, Missing)))
    return absl::InvalidArgumentError(Path + " exists; name a new file");
  // A backup of a new, empty database would pass for a good one.
  User.Where.NeedsDatabase = true;
  ASSIGN_OR_RETURN(Connection * To, User.service());
  RETURN_IF_ERROR(checkNoDatabase(Path));

  v1::File Written;
  Written.set_name(escapeIfBinary(Path));
  RETURN_IF_ERROR(writePrivateOutput(Path, [&](const Append &Add) {
    return To->backUp([&](const std::string &Bytes) {
      Written.set_size(Written.size() + Bytes.size());
      return Add(Bytes);
    });
  }));
  User.print<v1::File>(Written, [](const v1::File &File, const Style &Ink) {
    return fmt::format("wrote {}: {:.1f} MiB\n", Ink.plain(File.name()),
                       static_cast<double>(File.size()) / (1 << 20));
  });
  return ExitClean;
}

} // namespace passblame
