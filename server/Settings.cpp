#include "server/Settings.h"

#include <fstream>
#include <unistd.h>

namespace passblame {

static uint32_t readMemoryMib() {
  namespace fs = std::filesystem;
  uint64_t Bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  std::ifstream Groups("/proc/self/cgroup");
  for (std::string Line; std::getline(Groups, Line);) {
    if (!Line.starts_with("0::"))
      continue;
    // The limit of each group above this one holds too.
    fs::path Folder = "/sys/fs/cgroup";
    for (const fs::path &Part : fs::path(Line.substr(3))) {
      Folder /= Part.relative_path();
      if (uint64_t Limit = 0; std::ifstream(Folder / "memory.max") >> Limit)
        Bytes = std::min(Bytes, Limit);
    }
  }
  return Bytes >> 20;
}

uint32_t machineMemoryMib() {
  static const uint32_t Mib = readMemoryMib();
  return Mib;
}

} // namespace passblame
