#include "server/Try.h"

#include "server/Admission.h"
#include "server/CallGuard.h"
#include "server/Dispatch.h"

#include <cstring>
#include <future>

namespace passblame {

/// Waits for a slot, and then for the report.
static absl::StatusOr<v1::Report> runUnstored(ServerState &State,
                                              v1::Request Request,
                                              const TaskStreams &Streams) {
  RETURN_IF_ERROR(checkRoom(State));
  RETURN_IF_ERROR(
      admitRequest(State, Request, /*HasStoredModule=*/!Streams.ReadModule)
          .status());
  auto Promise = std::make_shared<std::promise<absl::StatusOr<TaskResult>>>();
  auto Result = Promise->get_future();
  State.Threads.add([&, Promise](const std::stop_token &Stop) {
    Promise->set_value(Stop.stop_requested()
                           ? absl::UnavailableError("it is stopping")
                           : dispatch(State, Request, Streams));
  });
  ASSIGN_OR_RETURN(TaskResult Done, Result.get());
  Done.Answer.mutable_report()->set_path(Request.module().name());
  return Done.Answer.report();
}

absl::Status checkSandbox(ServerState &State) {
  v1::Request Probe;
  Probe.mutable_inquiry()->set_list_known_passes(true);
  TaskStreams NoModule{[](const ChunkSink &) {},
                       [](const v1::Progress &) { return true; }};
  // Any other failure, such as a missing worker, is left for each job to
  // report.
  absl::StatusOr<v1::Report> Answer = runUnstored(State, Probe, NoModule);
  if (Answer.ok() && Answer->reason().code() == v1::REASON_NO_SANDBOX)
    return absl::InternalError(Answer->error());
  return absl::OkStatus();
}

/// Reads all that the client sends, and writes the module to \p Spool.
static absl::StatusOr<v1::Request> receiveRequest(const Limits &Max,
                                                  grpc::ServerContext &Call,
                                                  TryStream &Stream,
                                                  FILE *Spool) {
  v1::Request Request;
  uint64_t Size = 0;
  StallGuard Guard(Call, Max);
  for (v1::TryRequest Next; Stream.Read(&Next); Guard.noteActivity()) {
    if (Next.has_request())
      Request = Next.request();
    if (Next.cuts_limits())
      clampTimeAndMemory(Request, Max);
    const std::string &Bytes = Next.module();
    Size += Bytes.size();
    RETURN_IF_ERROR(checkFileSize(Size, Max));
    if (!Spool ||
        std::fwrite(Bytes.data(), 1, Bytes.size(), Spool) < Bytes.size() ||
        std::fflush(Spool) != 0)
      return busyError(std::string("cannot write a temporary file: ") +
                       std::strerror(errno));
  }
  RETURN_IF_ERROR(checkUploadIsWhole(Call));
  if (Request.module().sha256().empty())
    Request.mutable_module()->set_size(Size);
  return Request;
}

static void readSpool(FILE *Spool, uint64_t Size, const ChunkSink &Take) {
  std::string Chunk(std::min<uint64_t>(Size, ChunkSize), '\0');
  for (off_t Offset = 0; std::cmp_less(Offset, Size);) {
    ssize_t Read = pread(fileno(Spool), Chunk.data(), Chunk.size(), Offset);
    if (Read <= 0 || !Take(std::string_view(Chunk).substr(0, Read)))
      return;
    Offset += Read;
  }
}

absl::Status serveTry(ServerState &State, grpc::ServerContext &Call,
                      TryStream &Stream) {
  const Limits &Max = State.Config.Max;
  std::unique_ptr<FILE, int (*)(FILE *)> Spool(std::tmpfile(), std::fclose);
  ASSIGN_OR_RETURN(v1::Request Request,
                   receiveRequest(Max, Call, Stream, Spool.get()));

  v1::TryReply Reply;
  TaskStreams Streams;
  if (Request.module().sha256().empty())
    Streams.ReadModule = [&](const ChunkSink &Take) {
      readSpool(Spool.get(), Request.module().size(), Take);
    };
  Streams.OnProgress = [&](const v1::Progress &) {
    return !Call.IsCancelled();
  };
  Streams.OnOutput = [&](std::string_view Bytes) {
    // A client that does not read must not hold a worker.
    StallGuard Guard(Call, Max);
    Reply.set_output(Bytes.data(), Bytes.size());
    return Stream.Write(Reply) ? absl::OkStatus() : absl::CancelledError("");
  };
  ASSIGN_OR_RETURN(*Reply.mutable_report(),
                   runUnstored(State, Request, Streams));
  Stream.Write(Reply);
  return absl::OkStatus();
}

} // namespace passblame
