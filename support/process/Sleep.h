#ifndef PASSBLAME_SUPPORT_PROCESS_SLEEP_H
#define PASSBLAME_SUPPORT_PROCESS_SLEEP_H

#include <condition_variable>

namespace passblame {

/// Returns false, and returns early, if a stop is requested.
inline bool sleepUnlessStopped(const std::stop_token &Stop,
                               std::chrono::steady_clock::duration Time) {
  std::mutex Mutex;
  std::unique_lock Lock(Mutex);
  return !std::condition_variable_any().wait_for(
      Lock, Stop, Time, [&] { return Stop.stop_requested(); });
}

} // namespace passblame

#endif
