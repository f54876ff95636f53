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

/// A fixed number of threads that take tasks in order, those of sweeps only
/// when no other waits. Thread-safe.
class Slots {
public:
  /// Each is called exactly once. One that is not to run gets a token that is
  /// already stopped.
  using Task = std::function<void(const std::stop_token &)>;

  explicit Slots(unsigned Count);
  /// Asks the running tasks to stop, and waits for them.
  ~Slots();
  void add(Task New, bool IsOfSweep = false, std::string Name = "");
  /// Leaves it to the caller to call that task. Null unless it still waits.
  Task withdraw(const std::string &Name);
  size_t size() const { return Threads.size(); }
  /// Not counting those of sweeps.
  size_t waiting();
  /// Whether each running task could have a second slot.
  bool isHalfIdle();

  /// Starts no more tasks. Returns whether none is running.
  bool close();
  bool isClosed() const { return Closing.stop_requested(); }

private:
  void serve();
  void publish() const;

  std::mutex Mutex;
  std::condition_variable Added;
  using Line = std::deque<std::pair<std::string, Task>>;
  Line Waiting, WaitingOfSweeps;
  size_t Running = 0;
  std::stop_source Closing, Stopping;
  std::vector<std::jthread> Threads;
};

} // namespace passblame

#endif
