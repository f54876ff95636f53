// Ctrl-C, SIGTERM, a terminal that closes, and a pipe that does.

#ifndef PASSBLAME_SUPPORT_PROCESS_INTERRUPTION_H
#define PASSBLAME_SUPPORT_PROCESS_INTERRUPTION_H

#include <functional>
#include <list>

namespace passblame {

/// From now on such a signal runs every Cleanup, and ends the process. Call it
/// once.
void handleInterruptions();

/// From now on the first signal is only noted, for a command that winds its
/// work up itself.
void catchInterruptions();
bool wasInterrupted();

/// Undoes something, when this object goes or a signal ends the process.
class Cleanup {
public:
  using Action = std::function<void()>;
  /// No signal comes between \p Do and the promise of \p Undo, which is not
  /// made if that throws.
  Cleanup(const Action &Do, Action Undo);
  Cleanup(const Cleanup &) = delete;
  Cleanup &operator=(const Cleanup &) = delete;
  ~Cleanup();

private:
  std::list<Action>::iterator Place;
};

/// No signal ends the process in the middle of \p Do.
void withoutInterruption(const Cleanup::Action &Do);

} // namespace passblame

#endif
