#ifndef PASSBLAME_STORAGE_REGRESSIONS_H
#define PASSBLAME_STORAGE_REGRESSIONS_H

#include "proto/sweep.pb.h"
#include "storage/Rows.h"

#include <span>

namespace passblame {

/// The entries of the sweep \p New that fare worse than in the \p Earlier ones,
/// of which the baseline is the first. Either such an entry is no longer
/// checked, or it has a group that its input was checked without. An input that
/// is new has none.
std::vector<v1::Regression> findRegressions(Session &Sql,
                                            std::span<const int64_t> Earlier,
                                            int64_t New,
                                            std::optional<uint32_t> Shard);

} // namespace passblame

#endif
