#include "support/process/Interruption.h"

#include "support/ExitCode.h"

#include <atomic>
#include <csignal>
#include <mutex>
#include <semaphore.h>
#include <thread>
#include <unistd.h>

namespace passblame {

static std::atomic<bool> DefersFirstSignal, Interrupted;
static std::atomic<int> FatalSignal;
static sem_t HasFatalSignal;

/// The registry is never destroyed, as a signal can arrive while the process
/// exits.
static auto &registry() {
  struct Registry {
    std::mutex Mutex;
    /// The newest action comes first.
    std::list<Cleanup::Action> Actions;
  };
  static Registry &Only = *new Registry;
  return Only;
}

static void onSignal(int Signal) {
  if (DefersFirstSignal && Signal != SIGPIPE) {
    bool IsFirst = !Interrupted.exchange(true);
    // A terminal that closes can send SIGHUP twice.
    if (IsFirst || Signal == SIGHUP)
      return;
  }
  FatalSignal = Signal;
  sem_post(&HasFatalSignal);
}

static void awaitFatalSignal() {
  while (sem_wait(&HasFatalSignal) != 0)
    ;
  // The lock is never released, so other threads block at their next Cleanup.
  registry().Mutex.lock();
  for (const Cleanup::Action &Undo : registry().Actions)
    Undo();
  if (FatalSignal == SIGPIPE) {
    signal(SIGPIPE, SIG_DFL);
    raise(SIGPIPE);
  }
  _exit(ExitInterrupted);
}

std::vector<int> stopSignals() {
  struct sigaction OnHangup = {};
  sigaction(SIGHUP, nullptr, &OnHangup);
  if (OnHangup.sa_handler == SIG_IGN)
    return {SIGINT, SIGTERM};
  return {SIGINT, SIGTERM, SIGHUP};
}

void handleInterruptions() {
  sem_init(&HasFatalSignal, 0, 0);
  std::thread(awaitFatalSignal).detach();
  struct sigaction Handler = {};
  Handler.sa_handler = onSignal;
  Handler.sa_flags = SA_RESTART;
  for (int Signal : stopSignals())
    sigaction(Signal, &Handler, nullptr);
  sigaction(SIGPIPE, &Handler, nullptr);
}

void catchInterruptions() { DefersFirstSignal = true; }

bool wasInterrupted() { return Interrupted; }

void forgetInterruption() { Interrupted = false; }

Cleanup::Cleanup(const Action &Do, Action Undo) {
  std::scoped_lock Lock(registry().Mutex);
  Do();
  registry().Actions.push_front(std::move(Undo));
  Registered = registry().Actions.begin();
}

Cleanup::~Cleanup() {
  std::scoped_lock Lock(registry().Mutex);
  (*Registered)();
  registry().Actions.erase(Registered);
}

void withoutInterruption(const Cleanup::Action &Do) {
  std::scoped_lock Lock(registry().Mutex);
  Do();
}

} // namespace passblame
