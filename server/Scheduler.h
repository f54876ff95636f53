#ifndef PASSBLAME_SERVER_SCHEDULER_H
#define PASSBLAME_SERVER_SCHEDULER_H

#include "proto/service.pb.h"
#include "server/Dispatch.h"
#include "server/Requests.h"
#include "server/Slots.h"

#include <optional>

namespace passblame {

/// Takes jobs from request to result. The database holds their state, so other
/// processes can watch and cancel them too. Thread-safe.
class Scheduler {
public:
  Scheduler(const Settings &Config, Database &Db, Workers &Pool);

  /// Fails if the default worker cannot confine a job.
  absl::Status checkSandbox();
  /// Takes up the jobs that an earlier daemon left.
  absl::Status recover();
  /// Takes no new work and starts no queued job. Returns whether none runs.
  bool drain();
  /// Unavailable while it drains.
  absl::Status checkOpen() const;

  /// A job that has been checked, and is not stored yet.
  struct Ticket {
    v1::Job Job;
    ResultKeys Keys;
    /// Set by a sweep, whose jobs wait behind all others. It is called on
    /// another thread, unless submit answers with a finished job.
    std::function<void()> OnSweepJobEnd;
  };
  absl::StatusOr<Ticket> admit(const v1::SubmitRequest &Submission,
                               const std::string &Submitter);
  /// Holds the request of a finished job to the same rules.
  absl::Status admitImported(v1::Job &Job, const std::string &Submitter);
  absl::StatusOr<v1::Job> submit(const Ticket &Admitted);
  size_t slots() const { return Threads.size(); }
  /// Stores a finding that a client has made itself.
  absl::StatusOr<v1::Job> record(const v1::RecordRequest &Found,
                                 const std::string &Submitter);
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
  using KeyList = std::vector<std::string>;
  absl::Status vet(v1::Request &Request, bool HasStoredModule);
  absl::Status checkRoom();
  static KeyList reusable(const Ticket &Admitted);
  absl::StatusOr<ResultKeys> prepare(v1::Request &Request,
                                     bool HasStoredModule);
  /// A retry gets the job that its first try made.
  absl::StatusOr<v1::Job>
  add(const v1::Job &New,
      const std::function<void(const std::string &Id)> &IfNew);
  void enqueue(const std::string &Id, const KeyList &Reusable,
               const std::function<void()> &OnSweepJobEnd = nullptr);
  absl::Status run(const std::string &Id, const KeyList &Reusable,
                   const std::stop_token &Stop);
  void runToVerdict(const std::string &Id, const KeyList &Reusable,
                    const std::stop_token &Stop);
  void announce(const std::string &Id);

  const Settings &Config;
  Database &Db;
  Workers &Pool;

  std::mutex Mutex;
  std::condition_variable_any Finished;
  /// The jobs that are queued or running here.
  std::map<std::string, std::optional<v1::Progress>> Open;
  /// Jobs whose result the database refused.
  std::map<std::string, absl::Status> Unrecorded;
  Slots Threads;
};

} // namespace passblame

#endif
