#ifndef PASSBLAME_SERVER_SLOTS_H
#define PASSBLAME_SERVER_SLOTS_H

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

namespace passblame {

/// A fixed number of threads that take tasks in order. A sweep's task starts
/// only when no other task waits. Thread-safe.
class Slots {
public:
  /// Each task is called exactly once. One that is not to run gets a token that
  /// is already stopped.
  using Task = std::function<void(const std::stop_token &)>;

  explicit Slots(unsigned Count);
  /// Asks the running tasks to stop, and waits for them.
  ~Slots();
  void add(Task New, bool IsOfSweep = false, std::string Name = "");
  /// Takes a task out of the queue, for the caller to call. Returns null if the
  /// task has started.
  Task withdraw(const std::string &Name);
  size_t size() const { return Threads.size(); }
  /// Counts the waiting tasks, without those of sweeps.
  size_t waiting();
  /// Whether each running task could have a second slot.
  bool isHalfIdle();

  /// Starts no more tasks. Returns whether none is running.
  bool close();
  bool isClosed() const { return Closing.stop_requested(); }

private:
  void serve();
  void updateMetrics() const;

  std::mutex Mutex;
  std::condition_variable Added;
  using TaskQueue = std::deque<std::pair<std::string, Task>>;
  TaskQueue Waiting, WaitingOfSweeps;
  size_t Running = 0;
  std::stop_source Closing, Stopping;
  std::vector<std::jthread> Threads;
};

} // namespace passblame

#endif
