#ifndef PASSBLAME_CLIENT_SWEEP_SHARD_H
#define PASSBLAME_CLIENT_SWEEP_SHARD_H

#include "client/sweep/Corpus.h"

namespace passblame {

/// Runs the shard that \p Start names, and returns its sweep's ID. Up to
/// \p ReadAhead inputs are read and uploaded while earlier ones run.
absl::StatusOr<std::string> runShard(const v1::SweepStart &Start,
                                     const std::vector<CorpusInput> &Inputs,
                                     const InputContext &Context,
                                     unsigned ReadAhead);

} // namespace passblame

#endif
