// A job passes through these files in order:
//   Admission   checks its request,
//   Scheduler   stores it and queues it for one of the Slots,
//   JobRun      reuses or makes its result, and stores that,
//   Dispatch    hands the request to an engine,
//   JobTracker  tells those who wait for it.

#ifndef PASSBLAME_SERVER_SERVERSTATE_H
#define PASSBLAME_SERVER_SERVERSTATE_H

#include "server/JobTracker.h"
#include "server/Slots.h"
#include "server/Workers.h"
#include "support/process/Machine.h"

namespace passblame {

/// What all calls and jobs share. Each member is thread-safe.
struct ServerState {
  const Settings &Config;
  Database &Db;
  Workers Pool{Config.WorkerFolders,
               std::chrono::seconds(Config.Max.IdleSeconds)};
  JobTracker Tracker{Config, Db};
  /// This comes last, as its tasks use the other members until it is destroyed.
  Slots Threads{Config.Slots ? Config.Slots : cores()};
};

} // namespace passblame

#endif
