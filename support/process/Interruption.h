// Handles Ctrl-C, SIGTERM, a closed terminal and a closed pipe.

#ifndef PASSBLAME_SUPPORT_PROCESS_INTERRUPTION_H
#define PASSBLAME_SUPPORT_PROCESS_INTERRUPTION_H

#include <functional>
#include <list>
#include <vector>

namespace passblame {

/// Returns the signals that ask a program to stop. SIGHUP is left out under
/// nohup, where it has to stay ignored.
std::vector<int> stopSignals();

/// From now on, a stop signal or SIGPIPE runs every Cleanup and ends the
/// process. Call this once.
void handleInterruptions();

/// From now on, the first stop signal only sets wasInterrupted(). This is for a
/// command that ends its work in good order by itself.
void catchInterruptions();
bool wasInterrupted();
/// The command goes on, until the next stop signal.
void forgetInterruption();

/// Undoes something when this object is destroyed or a signal ends the process.
class Cleanup {
public:
  using Action = std::function<void()>;
  /// Runs \p Do and registers \p Undo, with no signal in between. If \p Do
  /// throws, \p Undo is not registered.
  Cleanup(const Action &Do, Action Undo);
  Cleanup(const Cleanup &) = delete;
  Cleanup &operator=(const Cleanup &) = delete;
  ~Cleanup();

private:
  std::list<Action>::iterator Registered;
};

/// Runs \p Do. No signal ends the process in the middle of it.
void withoutInterruption(const Cleanup::Action &Do);

} // namespace passblame

#endif
