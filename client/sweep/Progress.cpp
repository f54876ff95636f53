#include "client/sweep/Progress.h"

#include <cmath>
#include <fmt/format.h>

namespace passblame {

SweepProgress::SweepProgress(const std::vector<CorpusInput> &Inputs,
                             std::span<const uint32_t> Positions)
    : Inputs(Inputs), Total(Positions.size()) {
  for (uint32_t Position : Positions)
    TotalWeight += weight(Position);
}

/// The time of a module grows with its size, and even the smallest takes some.
double SweepProgress::weight(uint32_t Position) const {
  return 4000 + static_cast<double>(Inputs.at(Position).Size);
}

std::string SweepProgress::estimate() {
  using namespace std::chrono_literals;
  Mark Now{.Weight = DoneWeight};
  if (Now.Time - Newer.Time > 30s && Now.Weight > Newer.Weight)
    Older = std::exchange(Newer, Now);
  if (Now.Weight == Older.Weight)
    return "";
  double Seconds =
      std::chrono::duration<double>(Now.Time - Older.Time).count() *
      (TotalWeight - DoneWeight) / (Now.Weight - Older.Weight);
  if (Seconds < 90)
    return fmt::format(", about {:.0f} s left", std::ceil(Seconds));
  return Seconds < 5400 ? fmt::format(", about {:.0f} min left", Seconds / 60)
                        : fmt::format(", about {:.1f} h left", Seconds / 3600);
}

void SweepProgress::update(const v1::SweepProgress &Now) {
  if (!std::exchange(HasStarted, true) && Now.resumes())
    Line.say("resuming sweep " + Now.sweep());
  std::optional<uint32_t> Last;
  for (const v1::Entry &Entry : Now.finished()) {
    if (std::exchange(Last, Entry.position()) != Entry.position()) {
      ++Done;
      DoneWeight += weight(Entry.position());
    }
    if (Entry.verdict() == v1::VERDICT_FINDING)
      ++WithFindings;
    // The user should hear of a misspelt pass now, and not at the sweep's end.
    if (Entry.verdict() == v1::VERDICT_USAGE_ERROR &&
        !std::exchange(HasWarned, true))
      Line.say(fmt::format("warning: {}: {}", Entry.path(), Entry.reason()));
  }
  Line.show(fmt::format("{}/{} inputs, {} with findings{}", Done, Total,
                        WithFindings, estimate()),
            TotalWeight > 0 ? DoneWeight / TotalWeight : 1);
}

} // namespace passblame
