#ifndef PASSBLAME_SERVER_SWEEPVERDICT_H
#define PASSBLAME_SERVER_SWEEPVERDICT_H

#include "proto/sweep.pb.h"
#include "storage/Database.h"

namespace passblame {

/// Decides a sweep's verdict, and which of its groups fail a build.
absl::StatusOr<v1::SweepReport> judgeSweep(Database &Db,
                                           const v1::SweepQuery &Wanted);

} // namespace passblame

#endif
