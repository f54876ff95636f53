#include "server/Service.h"

#include "proto/Socket.h"
#include "proto/service.grpc.pb.h"
#include "server/Requests.h"
#include "server/Scheduler.h"
#include "server/SweepRun.h"
#include "server/SweepVerdict.h"
#include "storage/Files.h"
#include "storage/Groups.h"
#include "storage/Jobs.h"
#include "storage/Queries.h"
#include "storage/Reproducers.h"
#include "storage/SweepQueries.h"

#include <fmt/format.h>

namespace passblame {

using grpc::ServerContext;

/// The two libraries share their codes.
static grpc::Status toGrpc(const absl::Status &Status) {
  return {static_cast<grpc::StatusCode>(Status.code()),
          std::string(Status.message())};
}

template <typename Message>
static grpc::Status reply(absl::StatusOr<Message> Result, Message *Out) {
  if (!Result.ok())
    return toGrpc(Result.status());
  *Out = *std::move(Result);
  return grpc::Status::OK;
}

static absl::Status checkSize(uint64_t Size) {
  if (Size <= MaxFileSize)
    return absl::OkStatus();
  return absl::ResourceExhaustedError(
      fmt::format("the file exceeds the limit of {} MiB", MaxFileSize >> 20));
}

namespace {

class Service final : public v1::Passblame::Service {
public:
  Service(Database &Db, Workers &Pool, Scheduler &Jobs)
      : Db(Db), Pool(Pool), Jobs(Jobs) {}

  grpc::Status FindMissing(ServerContext *, const v1::FileList *Wanted,
                           v1::FileList *Missing) override {
    for (const v1::File &File : Wanted->files()) {
      absl::Status Found = checkSize(File.size());
      Found.Update(fileSize(Db, File.sha256()).status());
      if (absl::IsNotFound(Found))
        *Missing->add_files() = File;
      else if (!Found.ok())
        return toGrpc(Found);
    }
    return grpc::Status::OK;
  }

  grpc::Status Upload(ServerContext *Call, grpc::ServerReader<v1::Chunk> *In,
                      v1::File *Stored) override {
    return reply(upload(*Call, *In), Stored);
  }

  grpc::Status Download(ServerContext *, const v1::File *Wanted,
                        grpc::ServerWriter<v1::Chunk> *Out) override {
    return toGrpc(readFile(Db, Wanted->sha256(), [&](std::string_view Bytes) {
      v1::Chunk Next;
      Next.set_data(Bytes.data(), Bytes.size());
      return Out->Write(Next);
    }));
  }

  grpc::Status Submit(ServerContext *, const v1::SubmitRequest *In,
                      v1::Job *Out) override {
    absl::StatusOr<Scheduler::Ticket> Ticket = Jobs.admit(*In);
    return reply(Ticket.ok() ? Jobs.submit(*Ticket) : Ticket.status(), Out);
  }

  grpc::Status Wait(ServerContext *, const v1::Id *In,
                    grpc::ServerWriter<v1::Job> *Out) override {
    return toGrpc(Jobs.follow(
        In->id(), [&](const v1::Job &Now) { return Out->Write(Now); }));
  }

  grpc::Status GetJob(ServerContext *, const v1::Id *In,
                      v1::Job *Out) override {
    return reply(Jobs.get(In->id()), Out);
  }

  grpc::Status Cancel(ServerContext *, const v1::Id *In,
                      v1::Job *Out) override {
    return reply(Jobs.cancel(In->id()), Out);
  }

  grpc::Status ListJobs(ServerContext *, const v1::ListJobsRequest *In,
                        v1::JobList *Out) override {
    if (absl::Status Tidied = cancelAbandonedJobs(Db); !Tidied.ok())
      return toGrpc(Tidied);
    return reply(listJobs(Db, In->page()), Out);
  }

  grpc::Status GetFinding(ServerContext *, const v1::Id *In,
                          v1::Sighting *Out) override {
    return reply(getFinding(Db, In->id()), Out);
  }

  grpc::Status ListFindings(ServerContext *, const v1::ListFindingsRequest *In,
                            v1::FindingList *Out) override {
    return reply(listFindings(Db, In->page(), In->filter()), Out);
  }

  grpc::Status GetGroup(ServerContext *, const v1::Id *In,
                        v1::Group *Out) override {
    return reply(getGroup(Db, In->id()), Out);
  }

  grpc::Status ListGroups(ServerContext *, const v1::ListFindingsRequest *In,
                          v1::GroupList *Out) override {
    return reply(listGroups(Db, In->page(), In->filter()), Out);
  }

  grpc::Status RankPasses(ServerContext *, const v1::ListFindingsRequest *In,
                          v1::PassRanking *Out) override {
    return reply(rankPasses(Db, In->page(), In->filter()), Out);
  }

  grpc::Status Triage(ServerContext *, const v1::TriageRequest *In,
                      v1::Group *Out) override {
    return reply(triage(Db, In->group(), In->url()), Out);
  }

  grpc::Status
  RunSweep(ServerContext *,
           grpc::ServerReaderWriter<v1::SweepProgress, v1::SweepStep> *Stream)
      override {
    return toGrpc(runSweep(
        Db, Jobs,
        {[&](v1::SweepStep &Step) { return Stream->Read(&Step); },
         [&](const v1::SweepProgress &Now) { return Stream->Write(Now); }}));
  }

  grpc::Status GetSweep(ServerContext *, const v1::SweepQuery *In,
                        v1::SweepReport *Out) override {
    return reply(judgeSweep(Db, *In), Out);
  }

  grpc::Status ListSweeps(ServerContext *, const v1::ListSweepsRequest *In,
                          v1::SweepList *Out) override {
    return reply(listSweeps(Db, In->page(), In->plan()), Out);
  }

  grpc::Status ListEntries(ServerContext *, const v1::ListEntriesRequest *In,
                           v1::EntryList *Out) override {
    return reply(listEntries(Db, In->page(), In->sweep(),
                             In->has_shard() ? std::optional(In->shard())
                                             : std::nullopt),
                 Out);
  }

  grpc::Status Record(ServerContext *, const v1::RecordRequest *In,
                      v1::Job *Out) override {
    return reply(Jobs.record(In->request(), In->report()), Out);
  }

  grpc::Status PutReproducer(ServerContext *, const v1::Reproducer *In,
                             v1::Reproducer *Out) override {
    return reply(putReproducer(Db, *In), Out);
  }

  grpc::Status GetReproducer(ServerContext *, const v1::Reproducer *In,
                             v1::Reproducer *Out) override {
    return reply(getReproducer(Db, In->finding_id(), In->reduced()), Out);
  }

  grpc::Status ListToolchains(ServerContext *,
                              const v1::ListToolchainsRequest *In,
                              v1::ToolchainList *Out) override {
    if (In->has_name())
      return reply(Pool.describe(In->name()), Out->add_toolchains());
    for (v1::Toolchain &Each : Pool.list())
      *Out->add_toolchains() = std::move(Each);
    return grpc::Status::OK;
  }

  grpc::Status
  Try(ServerContext *Call,
      grpc::ServerReaderWriter<v1::TryReply, v1::TryRequest> *Stream) override {
    return toGrpc(tryOut(*Call, *Stream));
  }

private:
  absl::StatusOr<v1::File> upload(ServerContext &Call,
                                  grpc::ServerReader<v1::Chunk> &In) {
    FileWriter File(Db);
    for (v1::Chunk Next; In.Read(&Next);) {
      RETURN_IF_ERROR(checkSize(File.size() + Next.data().size()));
      RETURN_IF_ERROR(File.append(Next.data()));
    }
    if (Call.IsCancelled())
      return absl::CancelledError("the upload was cut off");
    return File.finish();
  }

  absl::Status
  tryOut(ServerContext &Call,
         grpc::ServerReaderWriter<v1::TryReply, v1::TryRequest> &Stream) {
    v1::Request Request;
    std::string Module;
    for (v1::TryRequest Next; Stream.Read(&Next);) {
      Request.MergeFrom(Next.request());
      RETURN_IF_ERROR(checkSize(Module.size() + Next.module().size()));
      Module += Next.module();
    }

    v1::TryReply Reply;
    Exchange With;
    With.Module = Request.module().sha256().empty() ? &Module : nullptr;
    With.OnProgress = [&](const v1::Progress &) { return !Call.IsCancelled(); };
    With.OnOutput = [&](std::string_view Bytes) {
      Reply.set_output(Bytes.data(), Bytes.size());
      return Stream.Write(Reply) ? absl::OkStatus() : absl::CancelledError("");
    };
    ASSIGN_OR_RETURN(*Reply.mutable_report(), Jobs.tryOut(Request, With));
    Stream.Write(Reply);
    return absl::OkStatus();
  }

  Database &Db;
  Workers &Pool;
  Scheduler &Jobs;
};

} // namespace

std::unique_ptr<grpc::Service> createService(Database &Db, Workers &Pool,
                                             Scheduler &Jobs) {
  return std::make_unique<Service>(Db, Pool, Jobs);
}

} // namespace passblame
