#ifndef PASSBLAME_SUPPORT_PROCESS_CORES_H
#define PASSBLAME_SUPPORT_PROCESS_CORES_H

#include <sched.h>

namespace passblame {

/// Counts the cores that this process may use. A container may hide some.
inline unsigned cores() {
  cpu_set_t Allowed;
  if (sched_getaffinity(0, sizeof Allowed, &Allowed) != 0)
    return 1;
  return CPU_COUNT(&Allowed);
}

} // namespace passblame

#endif
