#ifndef PASSBLAME_SERVER_SCHEDULER_H
#define PASSBLAME_SERVER_SCHEDULER_H

#include "proto/job.pb.h"
#include "server/Dispatch.h"
#include "server/Settings.h"
#include "server/Slots.h"

namespace passblame {

/// Takes jobs from request to result. The database holds their state, so other
/// processes can watch and cancel them too. Thread-safe.
class Scheduler {
public:
  Scheduler(const Settings &Config, Database &Db, Workers &Pool);

  /// Takes up the jobs that an earlier daemon left.
  absl::Status recover();

  absl::StatusOr<v1::Job> submit(v1::Request Request, bool NoCache);
  /// Stores a finding that a client has made itself.
  absl::StatusOr<v1::Job> record(v1::Request Request, v1::Report Report);
  /// With its progress.
  absl::StatusOr<v1::Job> get(const std::string &Id);
  absl::StatusOr<v1::Job> cancel(const std::string &Id);
  /// Passes the job to \p Take several times a second, until it is finished or
  /// \p Take returns false.
  absl::Status follow(const std::string &Id,
                      const std::function<bool(const v1::Job &)> &Take);

  /// Runs a request in its turn, and stores nothing.
  absl::StatusOr<v1::Report> tryOut(v1::Request Request, const Exchange &With);

private:
  absl::Status admit(v1::Request &Request, bool HasStoredModule);
  absl::StatusOr<bool> reuse(const v1::Job &Job);
  void enqueue(const std::string &Id);
  absl::Status run(const std::string &Id, const std::stop_token &Stop);
  void announce(const std::string &Id);

  const Settings &Config;
  Database &Db;
  Workers &Pool;

  std::mutex Mutex;
  std::condition_variable Finished;
  uint64_t FinishedCount = 0;
  std::map<std::string, v1::Progress> Running;
  /// Jobs whose result the database refused.
  std::map<std::string, absl::Status> Unrecorded;
  Slots Threads;
};

} // namespace passblame

#endif
