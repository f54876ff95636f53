#include "support/process/Machine.h"

#include "support/text/Views.h"

#include <fstream>
#include <sched.h>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

/// Returns the folders of this process's cgroup and of those above it, whose
/// limits hold too. In cgroup v1, each controller has groups of its own.
static std::vector<fs::path> cgroupFolders(const fs::path &Root,
                                           std::string_view Controller) {
  std::vector<fs::path> Folders;
  std::ifstream Groups(Root / "proc/self/cgroup");
  // A line is NUMBER:CONTROLLERS:PATH, and has no controllers in cgroup v2.
  for (std::string Line; std::getline(Groups, Line);) {
    std::string_view Controllers = before(after(Line, ":"), ":");
    fs::path Folder = Root / "sys/fs/cgroup";
    if (std::ranges::count(split(Controllers, ","), Controller))
      Folder /= Controller;
    else if (!Controllers.empty())
      continue;
    for (const fs::path &Part : fs::path(after(after(Line, ":"), ":")))
      Folders.push_back(Folder /= Part.relative_path());
  }
  return Folders;
}

unsigned cores(const fs::path &Root) {
  cpu_set_t Allowed;
  if (sched_getaffinity(0, sizeof Allowed, &Allowed) != 0)
    return 1;
  int64_t Cores = CPU_COUNT(&Allowed);
  for (const fs::path &Folder : cgroupFolders(Root, "cpu")) {
    // Without a limit, the quota is "max" or -1.
    int64_t Quota = 0, Period = 0;
    std::ifstream(Folder / "cpu.max") >> Quota >> Period;
    std::ifstream(Folder / "cpu.cfs_quota_us") >> Quota;
    std::ifstream(Folder / "cpu.cfs_period_us") >> Period;
    if (Quota > 0 && Period > 0)
      Cores = std::min(Cores, (Quota + Period - 1) / Period);
  }
  return Cores;
}

uint32_t memoryMib(const fs::path &Root) {
  uint64_t Bytes = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  for (const fs::path &Folder : cgroupFolders(Root, "memory"))
    for (const char *Name : {"memory.max", "memory.limit_in_bytes"})
      if (uint64_t Limit = 0; std::ifstream(Folder / Name) >> Limit)
        Bytes = std::min(Bytes, Limit);
  return Bytes >> 20;
}

} // namespace passblame
