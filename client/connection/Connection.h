#ifndef PASSBLAME_CLIENT_CONNECTION_CONNECTION_H
#define PASSBLAME_CLIENT_CONNECTION_CONNECTION_H

#include "proto/service.pb.h"
#include "support/Status.h"

#include <functional>
#include <memory>

namespace passblame {

/// Where the service is: at an address, or else embedded, on a database.
struct Location {
  std::string Server;
  std::string Database;
  /// How many jobs an embedded service runs at once. Zero for one per core.
  unsigned Jobs = 0;
  bool NoSandbox = false, NeedsDatabase = false;

  /// For a daemon. The environment stands in for those that are empty.
  std::string TokenFile, CaFile;
  /// The token may cross a network unencrypted.
  bool IsInsecure = false;
  unsigned RetrySeconds = 30;
};

class Channel;

/// Calls of the API, with errors that are worded for a person. Thread-safe.
class Connection {
public:
  static absl::StatusOr<Connection> open(const Location &Where);
  Connection(Connection &&) noexcept;
  ~Connection();

  /// Where the daemon serves pages. Known after the first call.
  std::string pages() const;
  /// Whether the service is embedded, or at an address of this machine.
  bool isLocal() const;

  /// Fills in the hash and size of \p File, and uploads \p Content unless the
  /// service has it.
  absl::Status provide(v1::File &File, const std::string &Content);
  absl::StatusOr<std::string> download(const v1::File &File);

  absl::StatusOr<v1::Job> submit(v1::SubmitRequest Request);
  /// Calls \p OnUpdate several times a second until the job is finished.
  absl::StatusOr<v1::Job>
  wait(const std::string &Id,
       const std::function<void(const v1::Job &)> &OnUpdate);
  absl::StatusOr<v1::Job> getJob(const std::string &Id);
  absl::StatusOr<v1::Job> cancel(const std::string &Id);
  absl::StatusOr<v1::JobList> listJobs(const v1::Page &Page);
  absl::StatusOr<v1::Sighting> getFinding(const std::string &Id);
  absl::StatusOr<v1::FileList> findMissing(const v1::FileList &Request);
  absl::StatusOr<v1::FindingList>
  listFindings(const v1::ListFindingsRequest &Request);
  absl::StatusOr<v1::GroupList>
  listGroups(const v1::ListFindingsRequest &Request);
  absl::StatusOr<v1::PassRanking>
  rankPasses(const v1::ListFindingsRequest &Request);
  absl::StatusOr<v1::Group> triage(const v1::TriageRequest &Request);
  absl::StatusOr<v1::SweepReport> getSweep(const v1::SweepQuery &Request);
  absl::StatusOr<v1::SweepList>
  listSweeps(const v1::ListSweepsRequest &Request);
  absl::StatusOr<v1::EntryList>
  listEntries(const v1::ListEntriesRequest &Request);
  absl::StatusOr<v1::Group> getGroup(const std::string &Id);
  /// The default one for an empty \p Name.
  absl::StatusOr<v1::Toolchain> findToolchain(const std::string &Name);
  absl::StatusOr<v1::ToolchainList> listToolchains();
  absl::StatusOr<v1::Job> record(v1::RecordRequest Request);
  absl::StatusOr<v1::Reproducer> putReproducer(const v1::Reproducer &New);
  absl::StatusOr<v1::Reproducer> getReproducer(const v1::Reproducer &Wanted);

  absl::StatusOr<v1::Garbage> collectGarbage(const v1::Retention &Policy);
  /// \p Take gives it up by returning false.
  absl::Status backUp(const std::function<bool(const std::string &)> &Take);

  /// Runs or imports a shard, and returns its sweep's ID. \p NextInput ends it
  /// with an empty list, and \p OnProgress gives it up by returning false.
  absl::StatusOr<std::string>
  runSweep(const v1::SweepStart &Start,
           const std::function<absl::StatusOr<v1::EntryList>()> &NextInput,
           const std::function<bool(const v1::SweepProgress &)> &OnProgress);

  struct Trial {
    v1::Report Report;
    std::string Output;
  };
  /// Runs \p Request on \p Module, or without one on the stored module that it
  /// names. Nothing is stored. For \p CutsLimits, see v1::TryRequest.
  absl::StatusOr<Trial> tryOut(const v1::Request &Request,
                               const std::string *Module = nullptr,
                               bool CutsLimits = false);

private:
  explicit Connection(std::unique_ptr<Channel> Opened);
  std::unique_ptr<Channel> To;
};

} // namespace passblame

#endif
