#ifndef PASSBLAME_SERVER_SETTINGS_H
#define PASSBLAME_SERVER_SETTINGS_H

#include "server/Access.h"

#include <filesystem>
#include <string>
#include <vector>

namespace passblame {

/// For a request that names none.
inline constexpr uint32_t DefaultTimeoutSeconds = 300;

/// What this machine has, or less if this process's control group says so.
uint32_t machineMemoryMib();

/// Each has an option of passblamed, which a refusal names.
struct Limits {
  uint32_t FileMib = 512;
  uint32_t OutputMib = 2048;
  uint32_t PipelineKib = 1024;
  uint32_t Nesting = 64;
  uint32_t TimeoutSeconds = 3600;
  uint32_t MemoryMib = machineMemoryMib();
  uint32_t Queue = 100'000;
  uint32_t Calls = 1024;
  uint32_t PageSize = 1000;
  uint32_t StallSeconds = 600;
  uint32_t IdleSeconds = 60;
};

/// In PEM files.
struct TlsFiles {
  std::string Certificate, Key;
};

struct Settings {
  /// Empty for the user's own, under the XDG data folder.
  std::string Database;
  /// Empty for a service that is embedded in a client.
  std::string Listen;
  /// The port that it has got. The service fills it in.
  int Port = 0;
  /// Where to serve the pages and the metrics, if at all.
  std::string Http;
  /// The URL of the pages, for links. The service fills in a default.
  std::string Pages;
  /// How many jobs run at once. Zero for one per core.
  unsigned Slots = 0;
  /// Searched before the folder of this program.
  std::vector<std::filesystem::path> WorkerFolders;
  /// Empty for the one that a daemon has used on this database before.
  std::string DefaultLlvm;
  /// An embedded service loads whatever its user names.
  std::vector<std::filesystem::path> AllowedPlugins;
  bool NoSandbox = false;
  /// A missing database is an error, and is not made.
  bool NeedsDatabase = false;
  Limits Max;
  TlsFiles Tls;
  Access Tokens;

  bool isEmbedded() const { return Listen.empty(); }
};

} // namespace passblame

#endif
