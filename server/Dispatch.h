#ifndef PASSBLAME_SERVER_DISPATCH_H
#define PASSBLAME_SERVER_DISPATCH_H

#include "proto/worker.pb.h"
#include "server/Settings.h"
#include "server/Workers.h"
#include "storage/Database.h"

namespace passblame {

/// Where a task's bytes come from and go to.
struct Exchange {
  /// Unset if the module is in the store.
  std::function<void(const Socket &Worker)> SendModule;
  /// Returns false to give the task up.
  std::function<bool(const v1::Progress &)> OnProgress;
  std::function<absl::Status(std::string_view)> OnOutput;
};

struct Dispatched {
  v1::Answer Answer;
  v1::Toolchain Toolchain;
};

/// Runs \p Request on a worker, and on another if that one dies. Cancelled if
/// it was given up.
absl::StatusOr<Dispatched> dispatch(const Settings &Config, Workers &Pool,
                                    Database &Db, const v1::Request &Request,
                                    const Exchange &With, bool HasSpareCore);

} // namespace passblame

#endif
