#include "pipelines/linked/listeners/Listeners.h"

namespace passblame {

void addListeners(PassTracker &Tracker) {
  const v1::RunSpec &Spec = Tracker.spec();
#define LISTENER(Create, IsWanted)                                             \
  if (IsWanted)                                                                \
    Tracker.addListener(Create(Tracker));
#include "pipelines/linked/listeners/Listeners.def"
#undef LISTENER
}

} // namespace passblame
