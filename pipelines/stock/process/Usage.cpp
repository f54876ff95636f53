#include "pipelines/stock/process/Usage.h"

#include <ctime>
#include <fmt/format.h>
#include <fstream>
#include <unistd.h>

namespace passblame {

Usage usageOf(pid_t Process) {
  Usage Used;
  clockid_t CpuClock = {};
  if (timespec Time = {}; clock_getcpuclockid(Process, &CpuClock) == 0 &&
                          clock_gettime(CpuClock, &Time) == 0)
    Used.CpuSeconds = static_cast<double>(Time.tv_sec) +
                      static_cast<double>(Time.tv_nsec) / 1e9;

  uint64_t Mapped = 0, Resident = 0, Shared = 0;
  std::ifstream(fmt::format("/proc/{}/statm", Process)) >> Mapped >> Resident >>
      Shared;
  Used.ResidentMib = (Resident - Shared) * getpagesize() >> 20;

  std::ifstream Children(fmt::format("/proc/{0}/task/{0}/children", Process));
  for (pid_t Child = 0; Children >> Child;) {
    Usage More = usageOf(Child);
    Used.CpuSeconds += More.CpuSeconds;
    Used.ResidentMib += More.ResidentMib;
  }
  return Used;
}

} // namespace passblame
