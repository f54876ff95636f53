#ifndef PASSBLAME_CLIENT_CONNECTION_CONNECTION_H
#define PASSBLAME_CLIENT_CONNECTION_CONNECTION_H

#include "proto/service.pb.h"
#include "support/Status.h"

#include <filesystem>
#include <functional>
#include <memory>

namespace passblame {

/// Names a daemon by its address, or else the database of a service that runs
/// inside this process.
struct ServiceLocation {
  std::string Server;
  std::string Database;
  /// How many jobs an embedded service runs at once. Zero for one per core.
  unsigned Jobs = 0;
  bool NoSandbox = false, NeedsDatabase = false;

  /// The credentials for a daemon. Empty ones are taken from the environment.
  std::string TokenFile, CaFile;
  /// The token may cross a network unencrypted.
  bool IsInsecure = false;
  unsigned RetrySeconds = 30;
};

/// Returns the error of \p Report as a status.
absl::Status statusOf(const v1::Report &Report);

/// The CPU time in seconds that the service gives one run of \p Request.
double timeoutOf(const v1::Request &Request);

class Channel;
class OwnCompilers;

/// Calls of the API, with errors that are worded for a person. Thread-safe.
class Connection {
public:
  static absl::StatusOr<Connection> open(const ServiceLocation &Location);
  /// Copies \p Database to \p Copy, and serves that. Opening the original would
  /// migrate it and write beside it, and would need a local file system.
  static absl::StatusOr<Connection> openCopy(const std::string &Database,
                                             const std::string &Copy);
  Connection(Connection &&) noexcept;
  ~Connection();

  /// The URL of the daemon's pages. It is known after the first call.
  std::string pages() const;
  /// Whether the service is embedded, or at an address of this machine.
  bool isLocal() const;

  /// Whether compilers that get other people's input are to be confined.
  bool hasSandbox() const;

  /// Makes a toolchain of a compiler that the user has named: a folder or a
  /// program, and the arguments of `env` for it. Requests that name it run in
  /// this process, and a daemon only records their results.
  absl::StatusOr<v1::Toolchain>
  addOwnCompiler(const std::filesystem::path &Path,
                 const std::vector<std::string> &Environment = {});
  /// Whether a daemon cannot run \p Request, as it is for such a compiler.
  bool runsHere(const v1::Request &Request) const;
  /// Runs such a request. Its files, and its output, are in the daemon's store.
  absl::StatusOr<v1::Job> runHere(const v1::SubmitRequest &Submission);

  /// Fills in the hash and size of \p File, and uploads \p Content unless the
  /// service has it.
  absl::Status upload(v1::File &File, const std::string &Content);
  absl::StatusOr<std::string> download(const v1::File &File);
  /// Uploads the files of \p Job that the service lacks, out of \p From.
  absl::Status copyFiles(const v1::Job &Job, Connection &From);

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
  /// An empty \p Name stands for the default toolchain.
  absl::StatusOr<v1::Toolchain> findToolchain(const std::string &Name);
  absl::StatusOr<v1::ToolchainList> listToolchains(bool IsQuick = false);
  absl::StatusOr<v1::Job> record(v1::RecordRequest Request);
  absl::StatusOr<v1::Reproducer> putReproducer(const v1::Reproducer &New);
  absl::StatusOr<v1::Reproducer> getReproducer(const v1::Reproducer &Wanted);

  absl::StatusOr<v1::Garbage> collectGarbage(const v1::Retention &Policy);
  /// \p Take gets the backup in pieces, and cancels it by returning false.
  absl::Status backUp(const std::function<bool(const std::string &)> &Take);

  /// Runs or imports a shard, and returns its sweep's ID. \p NextInput ends the
  /// shard with an empty list, and \p OnProgress cancels it by returning false.
  absl::StatusOr<std::string>
  runSweep(const v1::SweepStart &Start,
           const std::function<absl::StatusOr<v1::EntryList>()> &NextInput,
           const std::function<bool(const v1::SweepProgress &)> &OnProgress);

  struct Trial {
    v1::Report Report;
    std::string Output;
  };
  /// Runs \p Request on \p Module, or without one on the stored module that it
  /// names. Nothing is stored. \p ClampsLimits lowers the time and the memory
  /// to what the daemon allows.
  absl::StatusOr<Trial> tryOut(const v1::Request &Request,
                               const std::string *Module = nullptr,
                               bool ClampsLimits = false);
  /// The same for only the report, whose error becomes a status.
  absl::StatusOr<v1::Report> inquire(const v1::Request &Request,
                                     const std::string *Module = nullptr);

private:
  explicit Connection(std::unique_ptr<Channel> Opened);
  std::unique_ptr<Channel> Link;
  /// Null for an embedded service, which runs them itself.
  std::unique_ptr<OwnCompilers> Own;
};

} // namespace passblame

#endif
