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

void Slots::add(Task New) {
  std::scoped_lock Lock(Mutex);
  Waiting.push_back(std::move(New));
  Added.notify_one();
}

void Slots::serve(const std::stop_token &Stop) {
  while (true) {
    std::unique_lock Lock(Mutex);
    Added.wait(Lock, Stop, [&] { return !Waiting.empty(); });
    if (Stop.stop_requested())
      return;
    Task Next = std::move(Waiting.front());
    Waiting.pop_front();
    Lock.unlock();
    Next(Stop);
  }
}

} // namespace passblame
