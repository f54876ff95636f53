#include "server/Try.h"

#include "server/CallGuard.h"
#include "storage/Files.h"
#include "support/process/Socket.h"

#include <cstring>

namespace passblame {

/// A stream that breaks also just ends.
static absl::Status wasWhole(const grpc::ServerContext &Call) {
  return Call.IsCancelled() ? absl::CancelledError("the upload was cut off")
                            : absl::OkStatus();
}

absl::StatusOr<v1::File> upload(Database &Db, const Limits &Max,
                                grpc::ServerContext &Call,
                                grpc::ServerReader<v1::Chunk> &In) {
  FileWriter File(Db);
  StallGuard Guard(Call, Max);
  for (v1::Chunk Next; In.Read(&Next); Guard.feed()) {
    RETURN_IF_ERROR(checkFileSize(File.size() + Next.data().size(), Max));
    RETURN_IF_ERROR(File.append(Next.data()));
  }
  RETURN_IF_ERROR(wasWhole(Call));
  return File.finish();
}

absl::Status
tryOut(Scheduler &Jobs, const Limits &Max, grpc::ServerContext &Call,
       grpc::ServerReaderWriter<v1::TryReply, v1::TryRequest> &Stream) {
  v1::Request Request;
  std::unique_ptr<FILE, int (*)(FILE *)> Spool(std::tmpfile(), std::fclose);
  uint64_t Size = 0;
  {
    StallGuard Guard(Call, Max);
    for (v1::TryRequest Next; Stream.Read(&Next); Guard.feed()) {
      if (Next.has_request())
        Request = Next.request();
      if (Next.cuts_limits())
        cutTimeAndMemory(Request, Max);
      const std::string &Bytes = Next.module();
      RETURN_IF_ERROR(checkFileSize(Size += Bytes.size(), Max));
      if (!Spool ||
          std::fwrite(Bytes.data(), 1, Bytes.size(), Spool.get()) <
              Bytes.size() ||
          std::fflush(Spool.get()))
        return busyError(std::string("cannot write a temporary file: ") +
                         std::strerror(errno));
    }
  }
  RETURN_IF_ERROR(wasWhole(Call));

  v1::TryReply Reply;
  Exchange With;
  if (Request.module().sha256().empty()) {
    Request.mutable_module()->set_size(Size);
    With.SendModule = [&](const Socket &Worker) {
      std::string Bytes(std::min<uint64_t>(Size, ChunkSize), '\0');
      for (off_t At = 0, Read = 0;
           Size && (Read = pread(fileno(Spool.get()), Bytes.data(),
                                 Bytes.size(), At)) > 0;
           At += Read)
        Worker.sendBytes(std::string_view(Bytes).substr(0, Read));
    };
  }
  With.OnProgress = [&](const v1::Progress &) { return !Call.IsCancelled(); };
  With.OnOutput = [&](std::string_view Bytes) {
    // A client that does not read must not hold a worker.
    StallGuard Guard(Call, Max);
    Reply.set_output(Bytes.data(), Bytes.size());
    return Stream.Write(Reply) ? absl::OkStatus() : absl::CancelledError("");
  };
  ASSIGN_OR_RETURN(*Reply.mutable_report(), Jobs.tryOut(Request, With));
  Stream.Write(Reply);
  return absl::OkStatus();
}

} // namespace passblame
