#ifndef PASSBLAME_SERVER_JOBTRACKER_H
#define PASSBLAME_SERVER_JOBTRACKER_H

#include "proto/job.pb.h"
#include "server/Settings.h"
#include "storage/Database.h"

namespace passblame {

/// Knows what the database does not about this process's unfinished jobs, and
/// lets callers wait for any job. Thread-safe.
class JobTracker {
public:
  JobTracker(const Settings &Config, Database &Db) : Config(Config), Db(Db) {}

  void add(const std::string &Id);
  void setProgress(const std::string &Id, const v1::Progress &Now);
  /// Notes why the job's result could not be stored. OK clears the note.
  void setStoreError(const std::string &Id, const absl::Status &Error);
  /// Wakes those who wait for the job. A daemon also logs and counts it.
  void finish(const std::string &Id);

  /// Returns the job with its progress.
  absl::StatusOr<v1::Job> get(const std::string &Id);
  /// Passes the job to \p Take several times a second, until it is finished or
  /// \p Take returns false.
  absl::Status follow(const std::string &Id,
                      const std::function<bool(const v1::Job &)> &Take);

private:
  const Settings &Config;
  Database &Db;

  std::mutex Mutex;
  std::condition_variable Finished;
  /// The jobs that are queued or running here.
  std::map<std::string, std::optional<v1::Progress>> Active;
  std::map<std::string, absl::Status> StoreErrors;
};

} // namespace passblame

#endif
