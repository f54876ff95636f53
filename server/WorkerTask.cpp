#include "server/WorkerTask.h"

#include "server/Metrics.h"
#include "storage/Files.h"
#include "support/Findings.h"

#include <spdlog/spdlog.h>

namespace passblame {

/// A failed send is ignored, as reading the answer shows that the worker died.
static absl::Status sendTask(const Socket &Worker, Database &Db,
                             const v1::Task &Task, const TaskStreams &Streams) {
  const v1::Request &Request = Task.request();
  Worker.send(Task);
  auto Send = [&](std::string_view Bytes) { return Worker.sendBytes(Bytes); };
  if (Streams.ReadModule)
    Streams.ReadModule(Send);
  else
    RETURN_IF_ERROR(readFile(Db, Request.module().sha256(), Send));
  for (const v1::File &File : Request.side_files())
    RETURN_IF_ERROR(readFile(Db, File.sha256(), Send));
  return absl::OkStatus();
}

absl::StatusOr<TaskResult> runOnWorker(ServerState &State,
                                       const v1::Request &Request,
                                       const TaskStreams &Streams) {
  constexpr int MaxDeaths = 3;
  constexpr uint32_t MaxReplySize = 64 << 20;
  v1::Task Task;
  *Task.mutable_request() = Request;
  Task.set_no_sandbox(State.Config.NoSandbox);
  Task.set_is_users_own(isOwnCompiler(Request.llvm()) &&
                        !Request.is_confined());
  Task.set_has_spare_core(State.Threads.isHalfIdle());
  for (const auto &[Major, Name] : State.Pool.byVersion())
    (*Task.mutable_toolchains())[Major] = Name;
  // Output that has been passed on cannot be taken back, so it ends the
  // retries.
  bool HasOutput = false;
  for (int Deaths = 0; Deaths < MaxDeaths && !HasOutput; ++Deaths) {
    auto Start = std::chrono::steady_clock::now();
    ASSIGN_OR_RETURN(Workers::Lease Worker, State.Pool.take(Request.llvm()));
    const Socket &Link = Worker.Process->socket();
    RETURN_IF_ERROR(sendTask(Link, State.Db, Task, Streams));
    for (v1::Reply Reply; Link.receive(Reply, MaxReplySize);) {
      if (Reply.has_progress() && !Streams.OnProgress(Reply.progress()))
        return absl::CancelledError("the job was cancelled");
      if (Reply.has_output()) {
        HasOutput |= !Reply.output().empty();
        RETURN_IF_ERROR(Streams.OnOutput(Reply.output()));
      }
      if (!Reply.has_answer())
        continue;
      if (!Request.has_inquiry())
        metrics::timeRun(std::chrono::steady_clock::now() - Start);
      TaskResult Done{std::move(*Reply.mutable_answer()), Worker.Toolchain};
      State.Pool.giveBack(std::move(Worker));
      return Done;
    }
    metrics::countWorkerDeath();
    spdlog::warn("a worker for LLVM {} died", Request.llvm());
  }
  return absl::InternalError("the worker died each time that it ran the job");
}

} // namespace passblame
