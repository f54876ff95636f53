#ifndef PASSBLAME_SUPPORT_PROCESS_CORES_H
#define PASSBLAME_SUPPORT_PROCESS_CORES_H

#include <sched.h>

namespace passblame {

/// Those that this process may use, which in a container is not all.
inline unsigned cores() {
  cpu_set_t Allowed;
  return sched_getaffinity(0, sizeof Allowed, &Allowed) ? 1
                                                        : CPU_COUNT(&Allowed);
}

} // namespace passblame

#endif
