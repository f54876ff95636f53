#ifndef PASSBLAME_SERVER_WORKERS_H
#define PASSBLAME_SERVER_WORKERS_H

#include "support/Status.h"
#include "support/process/WorkerProcess.h"

#include <filesystem>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

namespace passblame {

/// The toolchains, and their idle workers. One of the linked engine is a
/// program called passblame-worker-NAME. The folders are read on each call, so
/// one that is added or rebuilt is served at once. One of the stock engine has
/// to be added. Thread-safe.
class Workers {
public:
  /// The first folder that has a name decides. A worker ends once it has been
  /// idle for \p MaxIdle.
  explicit Workers(std::vector<std::filesystem::path> Folders,
                   std::chrono::seconds MaxIdle = std::chrono::minutes(1));

  /// Serves the compiler at \p Path with the stock engine, confined.
  void addStock(const std::string &Name, const std::filesystem::path &Path);
  /// The same for a compiler that this process's user has named, with the
  /// arguments of `env` that they have given it. Returns its name.
  std::string addOwn(const std::filesystem::path &Path,
                     const std::vector<std::string> &Environment);

  bool isEmpty() { return findPrograms().empty(); }
  /// Without the user's own compilers. With \p IsQuick, a worker that takes
  /// more than a few seconds to start is listed with an error.
  std::vector<v1::Toolchain> list(bool IsQuick = false);
  /// An empty \p Name stands for the default toolchain.
  absl::StatusOr<v1::Toolchain> describe(const std::string &Name,
                                         bool IsQuick = false);
  /// From now on, adding a worker does not change the default.
  void pinDefault(const std::string &Name);
  /// Returns a toolchain's name for each major version, as far as that is known
  /// yet.
  std::map<uint32_t, std::string> byVersion();

  struct Lease {
    std::unique_ptr<WorkerProcess> Process;
    v1::Toolchain Toolchain;
    std::string Fingerprint;
  };
  absl::StatusOr<Lease> take(const std::string &Name);
  /// Call this only for a worker that has answered its task.
  void giveBack(Lease Used);

private:
  using Programs = std::map<std::string, WorkerCommand>;
  using Clock = std::chrono::steady_clock;
  struct IdleWorker {
    std::unique_ptr<WorkerProcess> Process;
    Clock::time_point Since = Clock::now();
  };
  struct Entry {
    /// A worker that is slow to start holds up only its own toolchain.
    std::timed_mutex Mutex;
    v1::Toolchain Toolchain;
    /// This changes when the worker or its LLVM does.
    std::string Fingerprint;
    std::vector<IdleWorker> Idle;
    /// Why the last start failed. Until RetryAt, no other start is tried.
    absl::Status Failure;
    Clock::time_point RetryAt;
  };

  Programs findPrograms();
  WorkerCommand stockCommand(const std::filesystem::path &Path) const;
  std::string defaultName(const Programs &Available);
  Entry &entryOf(const std::string &Name);
  static absl::Status start(Entry &Current, const WorkerCommand &Command,
                            bool IsQuick);
  absl::StatusOr<WorkerCommand> findCommand(const std::string &Name,
                                            const Programs &Available);
  absl::StatusOr<Lease> obtain(std::string Name, bool NeedsProcess,
                               bool IsQuick = false);
  void endIdleWorkers(const std::stop_token &Stop, Clock::duration MaxIdle);

  const std::vector<std::filesystem::path> Folders;
  /// Guards the next four members, but not what is in an entry. No entry is
  /// ever removed.
  std::mutex Mutex;
  std::string PinnedDefault;
  Programs Stock;
  std::map<std::string, std::string> Versions;
  std::map<std::string, Entry> Known;
  std::jthread IdleWatcher;
};

} // namespace passblame

#endif
