#ifndef PASSBLAME_CLIENT_LAUNCH_JOURNAL_H
#define PASSBLAME_CLIENT_LAUNCH_JOURNAL_H

#include "proto/build.pb.h"
#include "support/Status.h"

#include <filesystem>
#include <optional>

namespace passblame {

/// Names the journal of the build that a launcher runs in.
inline constexpr const char *JournalVariable = "PASSBLAME_JOURNAL";

/// Equal for steps that make the same file from the same source.
std::string keyOf(const v1::Step &Step);

/// A private folder in which launchers note the steps of a build, a file each.
/// Any number of processes may write at once. Nothing here throws or fails, as
/// the build has to go on.
class Journal {
public:
  /// Makes the folder if it is not there.
  explicit Journal(std::filesystem::path Folder);

  /// Where the steps wait that passblame-launch has seen outside `passblame
  /// build`, until they become the sweep \p Name.
  static absl::StatusOr<std::filesystem::path> waiting(const std::string &Name);

  const std::filesystem::path &folder() const { return Folder; }
  /// The file that holds \p Step, or with another \p Suffix one that goes with
  /// it.
  std::filesystem::path fileOf(const v1::Step &Step,
                               const char *Suffix = ".step") const;

  std::optional<v1::LaunchSettings> settings() const;
  bool setSettings(const v1::LaunchSettings &Settings) const;

  void note(const v1::Step &Step) const;
  std::optional<v1::Step> find(const std::string &Key) const;
  /// Sorted by source, with the links last.
  std::vector<v1::Step> steps() const;
  /// Whether some step could not be noted.
  bool hasLostSteps() const;

  void remove(const v1::Step &Step) const;
  /// Removes the settings, and those of \p Stored that have not been run again.
  void clear(const std::vector<v1::Step> &Stored) const;

private:
  const std::filesystem::path Folder;
};

} // namespace passblame

#endif
