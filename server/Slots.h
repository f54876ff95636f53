#ifndef PASSBLAME_SERVER_SLOTS_H
#define PASSBLAME_SERVER_SLOTS_H

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

namespace passblame {

/// A fixed number of threads that take tasks in order, those of sweeps only
/// when no other waits. When it is destroyed, running tasks are asked to stop
/// and waiting ones are dropped.
class Slots {
public:
  using Task = std::function<void(const std::stop_token &)>;

  explicit Slots(unsigned Count);
  ~Slots();
  void add(Task New, bool IsOfSweep = false);
  size_t size() const { return Threads.size(); }

private:
  void serve(const std::stop_token &Stop);

  std::mutex Mutex;
  std::condition_variable_any Added;
  std::deque<Task> Waiting, WaitingOfSweeps;
  std::vector<std::jthread> Threads;
};

} // namespace passblame

#endif
