#include "server/Slots.h"

#include "server/Metrics.h"

#include <array>
#include <utility>

namespace passblame {

Slots::Slots(unsigned Count) {
  publish();
  while (Threads.size() < Count)
    Threads.emplace_back([this] { serve(); });
}

void Slots::publish() const {
  metrics::setQueue(Waiting.size(), WaitingOfSweeps.size(), Running);
}

void Slots::add(Task New, bool IsOfSweep) {
  std::unique_lock Lock(Mutex);
  if (Closing.stop_requested()) {
    Lock.unlock();
    return New(Closing.get_token());
  }
  (IsOfSweep ? WaitingOfSweeps : Waiting).push_back(std::move(New));
  publish();
  Added.notify_one();
}

size_t Slots::waiting() {
  std::scoped_lock Lock(Mutex);
  return Waiting.size();
}

bool Slots::close() {
  std::unique_lock Lock(Mutex);
  Closing.request_stop();
  Added.notify_all();
  std::array Left{std::exchange(Waiting, {}),
                  std::exchange(WaitingOfSweeps, {})};
  bool IsIdle = Running == 0;
  publish();
  Lock.unlock();
  for (const std::deque<Task> &Queue : Left)
    for (const Task &Each : Queue)
      Each(Closing.get_token());
  return IsIdle;
}

Slots::~Slots() {
  close();
  Stopping.request_stop();
}

void Slots::serve() {
  for (std::unique_lock Lock(Mutex);;) {
    Added.wait(Lock, [&] {
      return Closing.stop_requested() || !Waiting.empty() ||
             !WaitingOfSweeps.empty();
    });
    if (Closing.stop_requested())
      return;
    std::deque<Task> &Queue = Waiting.empty() ? WaitingOfSweeps : Waiting;
    Task Next = std::move(Queue.front());
    Queue.pop_front();
    ++Running;
    publish();
    Lock.unlock();
    Next(Stopping.get_token());
    Lock.lock();
    --Running;
    publish();
  }
}

} // namespace passblame
