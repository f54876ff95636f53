#include "client/sweep/Shard.h"

#include "client/sweep/Plan.h"
#include "client/sweep/Progress.h"
#include "support/process/Interruption.h"

#include <algorithm>
#include <deque>
#include <future>

namespace passblame {

/// The largest inputs come first, so that none is left to run alone at the end.
static std::vector<uint32_t>
positionsOf(const v1::SweepStart &Start,
            const std::vector<CorpusInput> &Inputs) {
  std::vector<uint32_t> Positions;
  for (size_t At = Start.shard().index(); At < Inputs.size();
       At += Start.sweep().shard_count())
    Positions.push_back(At);
  std::ranges::sort(Positions, std::greater(),
                    [&](uint32_t At) { return Inputs[At].Size; });
  return Positions;
}

absl::StatusOr<std::string> runShard(const v1::SweepStart &Start,
                                     const std::vector<CorpusInput> &Inputs,
                                     const InputContext &Context,
                                     unsigned ReadAhead) {
  std::vector<uint32_t> Positions = positionsOf(Start, Inputs);
  auto Next = Positions.begin();
  std::deque<std::future<absl::StatusOr<v1::EntryList>>> Planning;
  auto NextInput = [&]() -> absl::StatusOr<v1::EntryList> {
    for (; Next != Positions.end() && Planning.size() < ReadAhead; ++Next)
      Planning.push_back(std::async(std::launch::async, [&, At = *Next] {
        return planEntries(Inputs[At], At, Context);
      }));
    if (Planning.empty())
      return v1::EntryList();
    absl::StatusOr<v1::EntryList> Ready = Planning.front().get();
    Planning.pop_front();
    return Ready;
  };

  SweepProgress Progress(Inputs, Positions);
  return Context.Service.runSweep(Start, NextInput,
                                  [&](const v1::SweepProgress &Now) {
                                    Progress.update(Now);
                                    return !wasInterrupted();
                                  });
}

} // namespace passblame
