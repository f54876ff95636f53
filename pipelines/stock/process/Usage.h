#ifndef PASSBLAME_PIPELINES_STOCK_PROCESS_USAGE_H
#define PASSBLAME_PIPELINES_STOCK_PROCESS_USAGE_H

#include <cstdint>
#include <sys/types.h>

namespace passblame {

struct Usage {
  double CpuSeconds = 0;
  uint32_t ResidentMib = 0;
};

/// Of a running process and all that it has started, as a wrapper script does.
Usage usageOf(pid_t Process);

} // namespace passblame

#endif
