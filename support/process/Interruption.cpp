#include "support/process/Interruption.h"

#include "support/ExitCode.h"

#include <atomic>
#include <csignal>
#include <mutex>
#include <semaphore.h>
#include <thread>
#include <unistd.h>

namespace passblame {

static std::atomic<bool> IsCaught, Interrupted;
static std::atomic<int> Fatal;
static sem_t HasFatal;

/// It is never destroyed, as a signal can arrive while the process exits.
static auto &registry() {
  struct Registry {
    std::mutex Mutex;
    /// The newest first.
    std::list<Cleanup::Action> Actions;
  };
  static Registry &Only = *new Registry;
  return Only;
}

static void onSignal(int Signal) {
  // A terminal that closes can send SIGHUP twice.
  if (IsCaught && Signal != SIGPIPE &&
      (!Interrupted.exchange(true) || Signal == SIGHUP))
    return;
  Fatal = Signal;
  sem_post(&HasFatal);
}

static void awaitFatalSignal() {
  while (sem_wait(&HasFatal) != 0)
    ;
  // The other threads stop as they come to start or to finish anything.
  registry().Mutex.lock();
  for (const Cleanup::Action &Undo : registry().Actions)
    Undo();
  if (Fatal == SIGPIPE) {
    signal(SIGPIPE, SIG_DFL);
    raise(SIGPIPE);
  }
  _exit(ExitInterrupted);
}

void handleInterruptions() {
  sem_init(&HasFatal, 0, 0);
  std::thread(awaitFatalSignal).detach();
  struct sigaction Handler = {};
  Handler.sa_handler = onSignal;
  Handler.sa_flags = SA_RESTART;
  for (int Signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    struct sigaction Before = {};
    sigaction(Signal, nullptr, &Before);
    // Under nohup it is ignored, and stays so.
    if (Signal != SIGHUP || Before.sa_handler != SIG_IGN)
      sigaction(Signal, &Handler, nullptr);
  }
}

void catchInterruptions() { IsCaught = true; }

bool wasInterrupted() { return Interrupted; }

Cleanup::Cleanup(const Action &Do, Action Undo) {
  std::scoped_lock Lock(registry().Mutex);
  Do();
  registry().Actions.push_front(std::move(Undo));
  Place = registry().Actions.begin();
}

Cleanup::~Cleanup() {
  std::scoped_lock Lock(registry().Mutex);
  (*Place)();
  registry().Actions.erase(Place);
}

void withoutInterruption(const Cleanup::Action &Do) {
  std::scoped_lock Lock(registry().Mutex);
  Do();
}

} // namespace passblame
