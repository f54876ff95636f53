#ifndef PASSBLAME_SERVER_SETTINGS_H
#define PASSBLAME_SERVER_SETTINGS_H

#include <filesystem>
#include <string>
#include <vector>

namespace passblame {

struct Settings {
  /// Empty for the user's own, under the XDG data folder.
  std::string Database;
  /// Empty for a service that is embedded in a client.
  std::string Listen;
  /// How many jobs run at once. Zero for one per core.
  unsigned Slots = 0;
  /// Searched before the folder of this program.
  std::vector<std::filesystem::path> WorkerFolders;
  /// An embedded service loads whatever its user names.
  std::vector<std::filesystem::path> AllowedPlugins;

  bool isEmbedded() const { return Listen.empty(); }
};

} // namespace passblame

#endif
