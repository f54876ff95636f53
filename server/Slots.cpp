#include "server/Slots.h"

namespace passblame {

Slots::Slots(unsigned Count) {
  while (Threads.size() < Count)
    Threads.emplace_back([this](const std::stop_token &Stop) { serve(Stop); });
}

Slots::~Slots() {
  for (std::jthread &Thread : Threads)
    Thread.request_stop();
}

void Slots::add(Task New, bool IsOfSweep) {
  std::scoped_lock Lock(Mutex);
  (IsOfSweep ? WaitingOfSweeps : Waiting).push_back(std::move(New));
  Added.notify_one();
}

void Slots::serve(const std::stop_token &Stop) {
  while (true) {
    std::unique_lock Lock(Mutex);
    Added.wait(Lock, Stop,
               [&] { return !Waiting.empty() || !WaitingOfSweeps.empty(); });
    if (Stop.stop_requested())
      return;
    std::deque<Task> &Queue = Waiting.empty() ? WaitingOfSweeps : Waiting;
    Task Next = std::move(Queue.front());
    Queue.pop_front();
    Lock.unlock();
    Next(Stop);
  }
}

} // namespace passblame
