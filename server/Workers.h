#ifndef PASSBLAME_SERVER_WORKERS_H
#define PASSBLAME_SERVER_WORKERS_H

#include "proto/Status.h"
#include "proto/WorkerProcess.h"

#include <filesystem>
#include <map>
#include <mutex>
#include <vector>

namespace passblame {

/// The toolchains on offer, and their idle workers. A toolchain is a program
/// called passblame-worker-NAME. The folders are read on each question, so one
/// that is added or rebuilt is served at once. Thread-safe.
class Workers {
public:
  /// The first folder that has a name decides.
  explicit Workers(std::vector<std::filesystem::path> Folders)
      : Folders(std::move(Folders)) {}

  std::vector<v1::Toolchain> list();
  /// The default one for an empty \p Name.
  absl::StatusOr<v1::Toolchain> describe(const std::string &Name);
  /// From now on, adding a worker does not change the default.
  void pinDefault(const std::string &Name);
  /// A name for each major version, as far as that is known yet.
  std::map<uint32_t, std::string> byVersion();

  struct Lease {
    std::unique_ptr<WorkerProcess> Process;
    v1::Toolchain Toolchain;
    std::string Signature;
  };
  absl::StatusOr<Lease> take(const std::string &Name);
  /// Only for a worker that has answered its task.
  void giveBack(Lease Used);

private:
  using Programs = std::map<std::string, std::filesystem::path>;
  struct Entry {
    v1::Toolchain Toolchain;
    /// Changes when the worker or its LLVM does.
    std::string Signature;
    std::vector<std::unique_ptr<WorkerProcess>> Idle;
  };

  Programs findPrograms() const;
  std::string defaultName(const Programs &Available) const;
  absl::StatusOr<Entry *> refresh(std::string Name, bool NeedsWorker);

  const std::vector<std::filesystem::path> Folders;
  std::mutex Mutex;
  std::string PinnedDefault;
  std::map<std::string, Entry> Known;
};

} // namespace passblame

#endif
