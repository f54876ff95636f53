// The commands that look after the database.

#include "client/cli/CommandLine.h"

namespace passblame {

void CommandLine::addUpkeepCommands() {
  CLI::App &Collect = add("gc",
                          "Remove old jobs and sweeps, but keep an example of "
                          "each group that still fails",
                          "gc --keep 90d --dry-run",
                          [this] { return collectGarbage(User, Policy); });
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
          "Complete sweeps of each name to keep, however old (default: 2)")
      ->type_name("N");
  Collect.add_flag_callback(
      "--dry-run", [this] { Policy.set_dry_run(true); }, "Only count");

  add("backup", "Copy the database, even while it is in use",
      "backup passblame-backup.db", [this] { return backUp(User, Path); })
      .add_option("FILE", Path, "A new file, on this machine")
      ->required();
}

} // namespace passblame
