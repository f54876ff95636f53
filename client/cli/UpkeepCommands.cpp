// The commands that look after the database.

#include "client/base/Files.h"
#include "client/base/Output.h"
#include "client/cli/CommandLine.h"
#include "client/render/Lists.h"

#include <fmt/format.h>

namespace passblame {

namespace fs = std::filesystem;

static Exit collectGarbage(Console &UI, const v1::Retention &Policy) {
  ASSIGN_OR_RETURN(Connection * Service, UI.connect(IfNoDatabase::Fail));
  ASSIGN_OR_RETURN(v1::Garbage Removed, Service->collectGarbage(Policy));
  UI.print(Removed, render);
  return ExitClean;
}

static Exit backUp(Console &UI, const std::string &Path) {
  if (Path == "-")
    return absl::InvalidArgumentError(
        "a backup does not go to standard output; name a new file");
  // An existing file may be the database itself, or the only good backup.
  if (std::error_code Missing; fs::exists(fs::symlink_status(Path, Missing)))
    return absl::InvalidArgumentError(Path + " exists; name a new file");
  // A backup of a new, empty database would pass for a good one.
  ASSIGN_OR_RETURN(Connection * Service, UI.connect(IfNoDatabase::Fail));
  RETURN_IF_ERROR(checkNoDatabase(Path));

  v1::File Written;
  Written.set_name(escapeIfBinary(Path));
  RETURN_IF_ERROR(writePrivateOutput(Path, [&](const Append &Add) {
    return Service->backUp([&](const std::string &Bytes) {
      Written.set_size(Written.size() + Bytes.size());
      return Add(Bytes);
    });
  }));
  UI.print<v1::File>(Written, [](const v1::File &File,
                                 const TextStyle &TextStyle) {
    return fmt::format("wrote {}: {:.1f} MiB\n", TextStyle.plain(File.name()),
                       static_cast<double>(File.size()) / (1 << 20));
  });
  return ExitClean;
}

void CommandLine::addUpkeepCommands() {
  CLI::App &Collect = add("gc",
                          "Remove old jobs and sweeps, but keep an example of "
                          "each group that still fails",
                          "gc --keep 90d --dry-run",
                          [this] { return collectGarbage(UI, Policy); });
  Collect
      .add_option_function<std::string>(
          "--keep",
          [this](const std::string &Text) {
            *Policy.mutable_since() =
                parseDate("--keep", Text, /*IsEnd=*/false);
          },
          "An age such as 90d, or the first day to keep")
      ->type_name("AGE")
      ->required();
  Policy.set_sweeps(2);
  Collect
      .add_option_function<unsigned>(
          "--keep-sweeps", [this](unsigned Count) { Policy.set_sweeps(Count); },
          "Number of complete sweeps to keep for each name, however old "
          "(default: 2)")
      ->type_name("N");
  Collect.add_flag_callback(
      "--dry-run", [this] { Policy.set_dry_run(true); },
      "Print what would be removed, and remove nothing");

  add("backup", "Copy the database, even while it is in use",
      "backup passblame-backup.db", [this] { return backUp(UI, Output); })
      .add_option("FILE", Output, "A new file, on this machine")
      ->required();
}

} // namespace passblame
