#include "server/Dispatch.h"

#include "server/Metrics.h"
#include "server/Requests.h"
#include "storage/Files.h"

#include <cmath>
#include <spdlog/spdlog.h>

namespace passblame {

/// A worker that is gone shows when its answer is read.
static absl::Status sendTask(const Socket &Worker, Database &Db,
                             const v1::Task &Task, const Exchange &With) {
  const v1::Request &Request = Task.request();
  Worker.send(Task);
  auto Send = [&](std::string_view Bytes) { return Worker.sendBytes(Bytes); };
  if (With.SendModule)
    With.SendModule(Worker);
  else
    RETURN_IF_ERROR(readFile(Db, Request.module().sha256(), Send));
  for (const v1::File &File : Request.side_files())
    RETURN_IF_ERROR(readFile(Db, File.sha256(), Send));
  return absl::OkStatus();
}

absl::StatusOr<Dispatched> dispatch(const Settings &Config, Workers &Pool,
                                    Database &Db, const v1::Request &Request,
                                    const Exchange &With, bool HasSpareCore) {
  constexpr int MaxDeaths = 3;
  constexpr uint32_t MaxReplySize = 64 << 20;
  v1::Task Task;
  *Task.mutable_request() = Request;
  Task.set_no_sandbox(Config.NoSandbox);
  Task.set_has_spare_core(HasSpareCore);
  for (const auto &[Major, Name] : Pool.byVersion())
    (*Task.mutable_toolchains())[Major] = Name;
  uint64_t Output = 0;
  for (int Deaths = 0; Deaths < MaxDeaths && !Output; ++Deaths) {
    auto Start = std::chrono::steady_clock::now();
    ASSIGN_OR_RETURN(Workers::Lease Worker, Pool.take(Request.llvm()));
    const Socket &Link = Worker.Process->socket();
    RETURN_IF_ERROR(sendTask(Link, Db, Task, With));
    for (v1::Reply Reply; Link.receive(Reply, MaxReplySize);) {
      if (Reply.has_progress() && !With.OnProgress(Reply.progress()))
        return absl::CancelledError("the job was cancelled");
      if (Reply.has_output()) {
        Output += Reply.output().size();
        RETURN_IF_ERROR(checkLimit("the output", std::ldexp(Output, -20),
                                   Config.Max.OutputMib, "MiB",
                                   "--max-output-mib"));
        RETURN_IF_ERROR(With.OnOutput(Reply.output()));
      }
      if (!Reply.has_answer())
        continue;
      Dispatched Done{std::move(*Reply.mutable_answer()), Worker.Toolchain};
      v1::Report &Report = *Done.Answer.mutable_report();
      Report.set_llvm(Request.llvm());
      Report.set_llvm_version(Worker.Toolchain.version());
      if (!Request.has_inquiry()) {
        *Report.mutable_checks() = Request.checks();
        metrics::timeRun(std::chrono::duration<double>(
                             std::chrono::steady_clock::now() - Start)
                             .count());
      }
      Pool.giveBack(std::move(Worker));
      return Done;
    }
    metrics::countWorkerDeath();
    spdlog::warn("a worker for LLVM {} died", Request.llvm());
  }
  return absl::InternalError("the worker died each time that it ran the job");
}

} // namespace passblame
