#include "server/Service.h"

#include "proto/service.grpc.pb.h"
#include "server/CallGuard.h"
#include "server/Dispatch.h"
#include "server/Scheduler.h"
#include "server/SweepRun.h"
#include "server/SweepVerdict.h"
#include "server/Try.h"
#include "storage/Backup.h"
#include "storage/Files.h"
#include "storage/Groups.h"
#include "storage/Jobs.h"
#include "storage/Queries.h"
#include "storage/Reproducers.h"
#include "storage/Retention.h"
#include "storage/SweepQueries.h"
#include "storage/Sweeps.h"
#include "support/Findings.h"
#include "support/repro/Commands.h"

namespace passblame {
namespace {

using grpc::ServerContext;
using enum Role;

class Service final : public v1::Passblame::Service {
public:
  explicit Service(ServerState &State) : State(State) {}

  grpc::Status FindMissing(ServerContext *Call, const v1::FileList *Wanted,
                           v1::FileList *Missing) override {
    return Guard.run(*Call, Role::Submit, [&](const Caller &) {
      for (const v1::File &File : Wanted->files()) {
        RETURN_IF_ERROR(checkFileSize(File.size(), Max));
        absl::Status Found = claimFile(Db, File.sha256()).status();
        if (absl::IsNotFound(Found))
          *Missing->add_files() = File;
        else
          RETURN_IF_ERROR(Found);
      }
      return absl::OkStatus();
    });
  }

  grpc::Status Upload(ServerContext *Call, grpc::ServerReader<v1::Chunk> *In,
                      v1::File *Out) override {
    return reply(Call, Role::Submit, Out,
                 [&](auto &) -> absl::StatusOr<v1::File> {
                   FileWriter File(Db);
                   StallGuard Stall(*Call, Max);
                   for (v1::Chunk Next; In->Read(&Next); Stall.noteActivity()) {
                     RETURN_IF_ERROR(
                         checkFileSize(File.size() + Next.data().size(), Max));
                     RETURN_IF_ERROR(File.append(Next.data()));
                   }
                   RETURN_IF_ERROR(checkUploadIsWhole(*Call));
                   return File.finish();
                 });
  }

  grpc::Status Download(ServerContext *Call, const v1::File *Wanted,
                        grpc::ServerWriter<v1::Chunk> *Out) override {
    return Guard.run(*Call, Read, [&](const Caller &) {
      return readFile(Db, Wanted->sha256(), chunksTo(*Out));
    });
  }

  grpc::Status Submit(ServerContext *Call, const v1::SubmitRequest *In,
                      v1::Job *Out) override {
    return reply(Call, Role::Submit, Out, [&](const Caller &Who) {
      absl::StatusOr<AdmittedJob> Job = admitJob(State, *In, Who.Name);
      return Job.ok() ? submitJob(State, *Job) : Job.status();
    });
  }

  grpc::Status Wait(ServerContext *Call, const v1::Id *In,
                    grpc::ServerWriter<v1::Job> *Out) override {
    return Guard.run(*Call, Read, [&](const Caller &) {
      absl::Status Synced;
      RETURN_IF_ERROR(State.Tracker.follow(In->id(), [&](const v1::Job &Now) {
        Synced = syncResult(Now);
        return Synced.ok() && Out->Write(Now);
      }));
      return Synced;
    });
  }

  grpc::Status GetJob(ServerContext *Call, const v1::Id *In,
                      v1::Job *Out) override {
    return Guard.run(*Call, Read, [&](const Caller &) {
      ASSIGN_OR_RETURN(*Out, State.Tracker.get(In->id()));
      return syncResult(*Out);
    });
  }

  grpc::Status Cancel(ServerContext *Call, const v1::Id *In,
                      v1::Job *Out) override {
    auto Work = [&](const Caller &Who) {
      ASSIGN_OR_RETURN(v1::Job Job, State.Tracker.get(In->id()));
      if (Who.Rights != Admin && Job.submitter() != Who.Name)
        return absl::PermissionDeniedError(
            "cancelling another user's job needs the admin role");
      ASSIGN_OR_RETURN(*Out, stopJob(State, Job.id()));
      return absl::OkStatus();
    };
    return Guard.run(*Call, Role::Submit, Work, /*MakesRoom=*/true);
  }

  grpc::Status ListJobs(ServerContext *Call, const v1::ListJobsRequest *In,
                        v1::JobList *Out) override {
    return reply(Call, Read, Out, [&](auto &) -> absl::StatusOr<v1::JobList> {
      cancelAbandonedJobs(Db);
      return listJobs(Db, pageOf(*In));
    });
  }

  grpc::Status GetFinding(ServerContext *Call, const v1::Id *In,
                          v1::Sighting *Out) override {
    return reply(Call, Read, Out,
                 [&](auto &) { return getFinding(Db, In->id()); });
  }

  grpc::Status ListFindings(ServerContext *Call,
                            const v1::ListFindingsRequest *In,
                            v1::FindingList *Out) override {
    return reply(Call, Read, Out, [&](auto &) {
      return listFindings(Db, pageOf(*In), In->filter());
    });
  }

  grpc::Status GetGroup(ServerContext *Call, const v1::Id *In,
                        v1::Group *Out) override {
    return reply(Call, Read, Out,
                 [&](auto &) { return getGroup(Db, In->id()); });
  }

  grpc::Status ListGroups(ServerContext *Call,
                          const v1::ListFindingsRequest *In,
                          v1::GroupList *Out) override {
    return reply(Call, Read, Out, [&](auto &) {
      return listGroups(Db, pageOf(*In), In->filter());
    });
  }

  grpc::Status RankPasses(ServerContext *Call,
                          const v1::ListFindingsRequest *In,
                          v1::PassRanking *Out) override {
    return reply(Call, Read, Out, [&](auto &) {
      return rankPasses(Db, pageOf(*In), In->filter());
    });
  }

  grpc::Status Triage(ServerContext *Call, const v1::TriageRequest *In,
                      v1::Group *Out) override {
    return reply(Call, Admin, Out,
                 [&](auto &) { return triage(Db, In->group(), In->url()); });
  }

  grpc::Status
  RunSweep(ServerContext *Call,
           grpc::ServerReaderWriter<v1::SweepProgress, v1::SweepStep> *Stream)
      override {
    return Guard.run(*Call, Role::Submit, [&](const Caller &Who) {
      SweepLink Client{
          Who.Name, [&](v1::SweepStep &Step) { return Stream->Read(&Step); },
          [&](const v1::SweepProgress &Now) { return Stream->Write(Now); }};
      return runSweep(State, Client);
    });
  }

  grpc::Status GetSweep(ServerContext *Call, const v1::SweepQuery *In,
                        v1::SweepReport *Out) override {
    return reply(Call, Read, Out,
                 [&](const Caller &Who) -> absl::StatusOr<v1::SweepReport> {
                   if (In->record() && Who.Rights >= Role::Submit) {
                     RETURN_IF_ERROR(recordGate(Db, *In));
                     RETURN_IF_ERROR(Db.sync());
                   }
                   return judgeSweep(Db, *In);
                 });
  }

  grpc::Status ListSweeps(ServerContext *Call, const v1::ListSweepsRequest *In,
                          v1::SweepList *Out) override {
    return reply(Call, Read, Out, [&](auto &) {
      return listSweeps(Db, pageOf(*In), In->plan());
    });
  }

  grpc::Status ListEntries(ServerContext *Call,
                           const v1::ListEntriesRequest *In,
                           v1::EntryList *Out) override {
    return reply(Call, Read, Out, [&](auto &) {
      return listEntries(Db, pageOf(*In), In->sweep(), shardOf(*In));
    });
  }

  grpc::Status Record(ServerContext *Call, const v1::RecordRequest *In,
                      v1::Job *Out) override {
    return reply(Call, Role::Submit, Out, [&](const Caller &Who) {
      absl::StatusOr<v1::Job> Job = admitRecord(State, *In, Who.Name);
      return Job.ok() ? recordJob(State, *Job) : Job;
    });
  }

  grpc::Status PutReproducer(ServerContext *Call, const v1::Reproducer *In,
                             v1::Reproducer *Out) override {
    return reply(
        Call, Role::Submit, Out, [&](auto &) -> absl::StatusOr<v1::Reproducer> {
          ASSIGN_OR_RETURN(v1::Sighting Seen, getFinding(Db, In->finding_id()));
          ASSIGN_OR_RETURN(v1::Reproducer Stored,
                           putReproducer(Db, Seen.finding(), *In));
          return withCommands(ReproContext(Seen), Stored);
        });
  }

  grpc::Status GetReproducer(ServerContext *Call, const v1::Reproducer *In,
                             v1::Reproducer *Out) override {
    return reply(
        Call, Read, Out, [&](auto &) -> absl::StatusOr<v1::Reproducer> {
          ASSIGN_OR_RETURN(v1::Sighting Seen, getFinding(Db, In->finding_id()));
          ASSIGN_OR_RETURN(v1::Reproducer Stored,
                           getReproducer(Db, Seen.finding(), In->reduced()));
          return withCommands(ReproContext(Seen), Stored);
        });
  }

  grpc::Status ListToolchains(ServerContext *Call,
                              const v1::ListToolchainsRequest *In,
                              v1::ToolchainList *Out) override {
    if (In->has_name())
      return reply(Call, Read, Out->add_toolchains(),
                   [&](auto &) { return findToolchain(State, In->name()); });
    return Guard.run(*Call, Read, [&](const Caller &) {
      for (v1::Toolchain &Each : listToolchains(State, In->quick()))
        *Out->add_toolchains() = std::move(Each);
      return absl::OkStatus();
    });
  }

  grpc::Status Try(ServerContext *Call, TryStream *Stream) override {
    return Guard.run(*Call, Read, [&](const Caller &) {
      return serveTry(State, *Call, *Stream);
    });
  }

  grpc::Status CollectGarbage(ServerContext *Call, const v1::Retention *In,
                              v1::Garbage *Out) override {
    return reply(Call, Admin, Out,
                 [&](auto &) { return collectGarbage(Db, *In); });
  }

  grpc::Status Backup(ServerContext *Call, const v1::BackupRequest *,
                      grpc::ServerWriter<v1::Chunk> *Out) override {
    return Guard.run(*Call, Admin, [&](const Caller &) {
      return backUp(Db, chunksTo(*Out));
    });
  }

private:
  /// A result that a client has seen must survive a power cut.
  absl::Status syncResult(const v1::Job &Job) {
    return Job.has_report() ? Db.sync() : absl::OkStatus();
  }

  template <typename Message, typename Function>
  grpc::Status reply(ServerContext *Call, Role Needed, Message *Out,
                     Function Work) {
    return Guard.run(*Call, Needed, [&](const Caller &Who) {
      ASSIGN_OR_RETURN(*Out, Work(Who));
      return absl::OkStatus();
    });
  }

  static ChunkSink chunksTo(grpc::ServerWriter<v1::Chunk> &Out) {
    return [&Out](std::string_view Bytes) {
      v1::Chunk Next;
      Next.set_data(Bytes.data(), Bytes.size());
      return Out.Write(Next);
    };
  }

  v1::Page pageOf(const auto &Request) const {
    v1::Page Page = Request.page();
    Page.set_size(
        std::min(Page.size() ? Page.size() : DefaultPageSize, Max.PageSize));
    return Page;
  }

  ServerState &State;
  const Limits &Max = State.Config.Max;
  Database &Db = State.Db;
  CallGuard Guard{State.Config, Db};
};

} // namespace

std::unique_ptr<grpc::Service> createService(ServerState &State) {
  return std::make_unique<Service>(State);
}

} // namespace passblame
