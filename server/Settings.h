#ifndef PASSBLAME_SERVER_SETTINGS_H
#define PASSBLAME_SERVER_SETTINGS_H

#include "server/Access.h"
#include "support/process/Machine.h"

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace passblame {

/// The timeout of a request that gives none.
inline constexpr uint32_t DefaultTimeoutSeconds = 300;

inline uint32_t machineMemoryMib() {
  static const uint32_t Mib = memoryMib();
  return Mib;
}

/// Each limit has an option of passblamed, which a refusal names.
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

/// The paths of two PEM files.
struct TlsFiles {
  std::string Certificate, Key;
};

struct Settings {
  /// If this is empty, the user's own database is used, under the XDG data
  /// folder.
  std::string Database;
  /// The gRPC address. It is empty if the service is embedded in a client.
  std::string Listen;
  /// The service fills in the port on which it listens.
  int Port = 0;
  /// Where to serve the pages and the metrics, if at all.
  std::string Http;
  /// The URL of the pages, for links. The service fills in a default.
  std::string Pages;
  /// How many jobs run at once. Zero means one per core.
  unsigned Slots = 0;
  /// These are searched before the folder of this program.
  std::vector<std::filesystem::path> WorkerFolders;
  /// The toolchains of the stock engine: an install or a build tree for each
  /// name.
  std::map<std::string, std::filesystem::path> Toolchains;
  /// If this is empty, a daemon keeps the default that its database remembers.
  std::string DefaultLlvm;
  /// This limits only a daemon. An embedded service loads any plugin.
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
