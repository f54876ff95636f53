#include "client/sweep/SweepHold.h"

namespace passblame {

SweepHold::SweepHold(Connection &Service, v1::SweepStart Start) {
  Start.set_only_holds(true);
  auto Hold = [this, &Service, Start, Release = Released.get_future()] {
    bool HasStarted = false;
    auto AwaitRelease = [&] {
      Release.wait();
      return v1::EntryList();
    };
    auto NoteStart = [&](const v1::SweepProgress &Now) {
      if (!std::exchange(HasStarted, true))
        Started.set_value(Now.sweep());
      return true;
    };
    absl::StatusOr<std::string> Ended =
        Service.runSweep(Start, AwaitRelease, NoteStart);
    if (!HasStarted)
      Started.set_value(Ended);
  };
  Stream = std::async(std::launch::async, std::move(Hold));
}

} // namespace passblame
