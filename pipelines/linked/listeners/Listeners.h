#ifndef PASSBLAME_PIPELINES_LINKED_LISTENERS_LISTENERS_H
#define PASSBLAME_PIPELINES_LINKED_LISTENERS_LISTENERS_H

#include "pipelines/linked/drivers/PassTracker.h"

namespace passblame {

#define LISTENER(Create, IsWanted)                                             \
  std::unique_ptr<Listener> Create(PassTracker &Tracker);
#include "pipelines/linked/listeners/Listeners.def"
#undef LISTENER

/// Adds the listeners that the run's spec asks for.
void addListeners(PassTracker &Tracker);

} // namespace passblame

#endif
