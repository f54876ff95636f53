#ifndef PASSBLAME_SUPPORT_PROCESS_WORKERPROCESS_H
#define PASSBLAME_SUPPORT_PROCESS_WORKERPROCESS_H

#include "proto/report.pb.h"
#include "support/process/Socket.h"

#include <chrono>
#include <optional>
#include <string>
#include <sys/types.h>
#include <vector>

namespace passblame {

struct WorkerCommand {
  std::string Program;
  /// For the stock engine: the compiler's folder or program.
  std::string Compiler;
  /// Only for a compiler that the user has named: the arguments of `env` that
  /// they have given it. It also gets our own environment.
  std::optional<std::vector<std::string>> OwnEnvironment;

  bool operator==(const WorkerCommand &) const = default;
};

/// A running worker, from the side that gives it tasks. The worker ends, with
/// its job, when this object or this process does.
class WorkerProcess {
public:
  static constexpr std::chrono::seconds StartLimit{20};

  /// Starts a worker and waits for its greeting. If that fails,
  /// `toolchain().error()` says why.
  explicit WorkerProcess(const WorkerCommand &Command,
                         std::chrono::seconds MaxWait = StartLimit);
  WorkerProcess(const WorkerProcess &) = delete;
  WorkerProcess &operator=(const WorkerProcess &) = delete;
  ~WorkerProcess();

  const v1::Toolchain &toolchain() const { return Hello; }
  /// Calls on the socket fail once the worker has been silent for two minutes.
  const Socket &socket() const { return Link; }

private:
  pid_t Pid = 0;
  Socket Link;
  v1::Toolchain Hello;
};

} // namespace passblame

#endif
