#ifndef PASSBLAME_CLIENT_SWEEP_PROGRESS_H
#define PASSBLAME_CLIENT_SWEEP_PROGRESS_H

#include "client/base/Terminal.h"
#include "client/sweep/Corpus.h"
#include "proto/service.pb.h"

#include <span>

namespace passblame {

/// Shows how far a shard has come, on standard error.
class SweepProgress {
public:
  /// \p Positions are the indexes in \p Inputs that belong to the shard.
  SweepProgress(const std::vector<CorpusInput> &Inputs,
                std::span<const uint32_t> Positions);

  void update(const v1::SweepProgress &Now);

private:
  using Clock = std::chrono::steady_clock;
  struct Mark {
    Clock::time_point Time = Clock::now();
    double Weight = 0;
  };

  double weight(uint32_t Position) const;
  std::string estimate();

  const std::vector<CorpusInput> &Inputs;
  size_t Total, Done = 0, WithFindings = 0;
  double TotalWeight = 0, DoneWeight = 0;
  /// The pace is taken from a recent point, since answers from the store come
  /// much faster than runs.
  Mark Older, Newer;
  bool HasStarted = false, HasWarned = false;
  StatusLine Line;
};

} // namespace passblame

#endif
