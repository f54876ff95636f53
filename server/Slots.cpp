#include "server/Slots.h"

#include "server/Metrics.h"

#include <algorithm>
#include <array>
#include <utility>

namespace passblame {

Slots::Slots(unsigned Count) {
  updateMetrics();
  while (Threads.size() < Count)
    Threads.emplace_back([this] { serve(); });
}

void Slots::updateMetrics() const {
  metrics::setQueue(Waiting.size(), WaitingOfSweeps.size(), Running);
}

void Slots::add(Task New, bool IsOfSweep, std::string Name) {
  std::unique_lock Lock(Mutex);
  if (Closing.stop_requested()) {
    Lock.unlock();
    return New(Closing.get_token());
  }
  TaskQueue &Queue = IsOfSweep ? WaitingOfSweeps : Waiting;
  Queue.emplace_back(std::move(Name), std::move(New));
  updateMetrics();
  Added.notify_one();
}

Slots::Task Slots::withdraw(const std::string &Name) {
  std::scoped_lock Lock(Mutex);
  for (TaskQueue *Queue : {&Waiting, &WaitingOfSweeps})
    if (auto Found =
            std::ranges::find(*Queue, Name, &TaskQueue::value_type::first);
        Found != Queue->end()) {
      Task Taken = std::move(Found->second);
      Queue->erase(Found);
      updateMetrics();
      return Taken;
    }
  return nullptr;
}

size_t Slots::waiting() {
  std::scoped_lock Lock(Mutex);
  return Waiting.size();
}

bool Slots::isHalfIdle() {
  std::scoped_lock Lock(Mutex);
  return 2 * (Running + Waiting.size() + WaitingOfSweeps.size()) <=
         Threads.size();
}

bool Slots::close() {
  std::unique_lock Lock(Mutex);
  Closing.request_stop();
  Added.notify_all();
  std::array Left{std::exchange(Waiting, {}),
                  std::exchange(WaitingOfSweeps, {})};
  bool IsIdle = Running == 0;
  updateMetrics();
  Lock.unlock();
  for (const TaskQueue &Queue : Left)
    for (const auto &[Name, Each] : Queue)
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
    TaskQueue &Queue = Waiting.empty() ? WaitingOfSweeps : Waiting;
    Task Next = std::move(Queue.front().second);
    Queue.pop_front();
    ++Running;
    updateMetrics();
    Lock.unlock();
    Next(Stopping.get_token());
    Lock.lock();
    --Running;
    updateMetrics();
  }
}

} // namespace passblame
