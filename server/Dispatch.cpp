#include "server/Dispatch.h"

#include "storage/Files.h"

#include <poll.h>
#include <spdlog/spdlog.h>

namespace passblame {

/// A worker that is gone shows when its answer is read.
static absl::Status sendTask(const Socket &Worker, Database &Db,
                             const v1::Request &Request, const Exchange &With) {
  v1::Task Task;
  *Task.mutable_request() = Request;
  Worker.send(Task);
  auto Send = [&](std::string_view Bytes) { return Worker.sendBytes(Bytes); };
  if (With.Module)
    Send(*With.Module);
  else
    RETURN_IF_ERROR(readFile(Db, Request.module().sha256(), Send));
  for (const v1::File &File : Request.side_files())
    RETURN_IF_ERROR(readFile(Db, File.sha256(), Send));
  return absl::OkStatus();
}

/// A worker speaks several times a second.
static bool receive(const Socket &Worker, v1::Reply &Reply) {
  constexpr int MaxSilenceMilliseconds = 120'000;
  pollfd Source = {Worker.fd(), POLLIN, 0};
  int Ready = 0;
  do
    Ready = poll(&Source, 1, MaxSilenceMilliseconds);
  while (Ready < 0 && errno == EINTR);
  return Ready > 0 && Worker.receive(Reply);
}

absl::StatusOr<Dispatched> dispatch(Workers &Pool, Database &Db,
                                    const v1::Request &Request,
                                    const Exchange &With) {
  constexpr int MaxDeaths = 3;
  bool HasOutput = false;
  for (int Deaths = 0; Deaths < MaxDeaths && !HasOutput; ++Deaths) {
    ASSIGN_OR_RETURN(Workers::Lease Worker, Pool.take(Request.llvm()));
    const Socket &Link = Worker.Process->socket();
    RETURN_IF_ERROR(sendTask(Link, Db, Request, With));
    for (v1::Reply Reply; receive(Link, Reply);) {
      if (Reply.has_progress() && !With.OnProgress(Reply.progress()))
        return absl::CancelledError("the job was cancelled");
      if (Reply.has_output()) {
        HasOutput = true;
        RETURN_IF_ERROR(With.OnOutput(Reply.output()));
      }
      if (!Reply.has_answer())
        continue;
      Dispatched Done{std::move(*Reply.mutable_answer()), Worker.Toolchain};
      v1::Report &Report = *Done.Answer.mutable_report();
      Report.set_llvm(Request.llvm());
      Report.set_llvm_version(Worker.Toolchain.version());
      if (!Request.has_inquiry())
        *Report.mutable_checks() = Request.checks();
      Pool.giveBack(std::move(Worker));
      return Done;
    }
    spdlog::warn("a worker for LLVM {} died", Request.llvm());
  }
  return absl::InternalError("the worker died each time that it ran the job");
}

} // namespace passblame
