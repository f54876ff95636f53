#include "client/connection/Connection.h"

#include "client/connection/Channel.h"
#include "client/connection/OwnCompilers.h"
#include "server/Settings.h"
#include "support/Address.h"
#include "support/Findings.h"
#include "support/Sha256.h"
#include "support/process/Socket.h"

#include <absl/strings/str_replace.h>
#include <absl/strings/strip.h>
#include <fmt/format.h>
#include <random>

namespace passblame {

using grpc::ClientContext;
using Stub = Channel::Stub;

absl::Status statusOf(const v1::Report &Report) {
  if (Report.error().empty())
    return absl::OkStatus();
  absl::StatusCode Code = absl::StatusCode::kUnknown;
  if (Report.verdict() == v1::VERDICT_USAGE_ERROR)
    Code = absl::StatusCode::kInvalidArgument;
  else if (Report.verdict() == v1::VERDICT_INVALID_INPUT)
    Code = absl::StatusCode::kFailedPrecondition;
  absl::Status Failure(Code, Report.error());
  if (std::string Why = Report.reason().SerializeAsString(); !Why.empty())
    Failure.SetPayload(ReasonKey, absl::Cord(Why));
  return Failure;
}

double timeoutOf(const v1::Request &Request) {
  return Request.timeout_seconds() > 0 ? Request.timeout_seconds()
                                       : DefaultTimeoutSeconds;
}

Connection::Connection(std::unique_ptr<Channel> Opened)
    : Link(std::move(Opened)),
      Own(Link->embedded() ? nullptr
                           : std::make_unique<OwnCompilers>(Link->location())) {
}
Connection::Connection(Connection &&) noexcept = default;
Connection::~Connection() = default;

std::string Connection::pages() const { return Link->pages(); }

bool Connection::isLocal() const {
  std::string Address(absl::StripPrefix(Link->address(), "grpcs://"));
  return Address.empty() || passblame::isLocal(grpcAddress(Address));
}

bool Connection::hasSandbox() const { return !Link->location().NoSandbox; }

absl::StatusOr<Connection> Connection::open(const ServiceLocation &Location) {
  auto Link = std::make_unique<Channel>();
  RETURN_IF_ERROR(Link->open(Location));
  return Connection(std::move(Link));
}

absl::StatusOr<Connection> Connection::openCopy(const std::string &Database,
                                                const std::string &Copy) {
  RETURN_IF_ERROR(Server::copyDatabase(Database, Copy));
  absl::StatusOr<Connection> Opened = open({.Database = Copy});
  if (!Opened.ok())
    return absl::FailedPreconditionError(
        absl::StrReplaceAll(Opened.status().message(), {{Copy, Database}}));
  return Opened;
}

absl::Status Connection::upload(v1::File &File, const std::string &Content) {
  File.set_sha256(Sha256().add(Content).hex());
  File.set_size(Content.size());
  v1::FileList Wanted;
  *Wanted.add_files() = File;
  ASSIGN_OR_RETURN(v1::FileList Missing, findMissing(Wanted));
  if (Missing.files().empty())
    return absl::OkStatus();

  return Link->withRetries([&](Stub &Service, ClientContext &Call, bool &) {
    v1::File Stored;
    auto Stream = Service.Upload(&Call, &Stored);
    v1::Chunk Next;
    for (size_t At = 0; At < Content.size(); At += ChunkSize) {
      Next.set_data(Content.substr(At, ChunkSize));
      if (!Stream->Write(Next))
        break;
    }
    Stream->WritesDone();
    return Stream->Finish();
  });
}

absl::StatusOr<std::string> Connection::download(const v1::File &File) {
  std::string Content;
  RETURN_IF_ERROR(
      Link->withRetries([&](Stub &Service, ClientContext &Call, bool &) {
        auto Stream = Service.Download(&Call, File);
        Content.clear();
        for (v1::Chunk Next; Stream->Read(&Next);)
          Content += Next.data();
        return Stream->Finish();
      }));
  return Content;
}

absl::Status Connection::copyFiles(const v1::Job &Job, Connection &From) {
  v1::FileList Wanted;
  for (const v1::File &File : furtherFiles(Job.request()))
    *Wanted.add_files() = File;
  if (!Job.request().module().sha256().empty())
    *Wanted.add_files() = Job.request().module();
  if (Job.report().has_output())
    *Wanted.add_files() = Job.report().output();
  ASSIGN_OR_RETURN(v1::FileList Missing, findMissing(Wanted));
  for (v1::File &File : *Missing.mutable_files()) {
    ASSIGN_OR_RETURN(std::string Content, From.download(File));
    RETURN_IF_ERROR(upload(File, Content));
  }
  return absl::OkStatus();
}

absl::Status
Connection::backUp(const std::function<bool(const std::string &)> &Take) {
  return Link->withRetries([&](Stub &Service, ClientContext &Call,
                               bool &HasBegun) {
    auto Stream = Service.Backup(&Call, {});
    bool IsTaken = true;
    for (v1::Chunk Next; IsTaken && Stream->Read(&Next); HasBegun = true)
      IsTaken = Take(Next.data());
    if (!IsTaken)
      Call.TryCancel();
    grpc::Status Status = Stream->Finish();
    // This must not be retried, as the second copy would follow the first.
    if (HasBegun && !(IsTaken && Status.ok()))
      return grpc::Status(grpc::StatusCode::ABORTED, "the backup was cut off");
    return Status;
  });
}

absl::StatusOr<v1::Garbage>
Connection::collectGarbage(const v1::Retention &Policy) {
  return Link->call(&Stub::CollectGarbage, Policy, std::chrono::hours(6));
}

static std::string randomKey() {
  std::random_device Random;
  return fmt::format("{:x} {:x} {:x} {:x}", Random(), Random(), Random(),
                     Random());
}

static v1::Id idMessage(const std::string &Id) {
  v1::Id Message;
  Message.set_id(Id);
  return Message;
}

absl::StatusOr<v1::Job> Connection::submit(v1::SubmitRequest Request) {
  if (runsHere(Request.request())) {
    ASSIGN_OR_RETURN(v1::Job Done, runHere(Request));
    v1::RecordRequest Result;
    *Result.mutable_request() = Done.request();
    *Result.mutable_report() = Done.report();
    *Result.mutable_labels() = Request.labels();
    return record(Result);
  }
  Request.set_idempotency_key(randomKey());
  return Link->call(&Stub::Submit, Request);
}

absl::StatusOr<v1::Job>
Connection::wait(const std::string &Id,
                 const std::function<void(const v1::Job &)> &OnUpdate) {
  v1::Job Last;
  absl::Status Status = Link->withRetries(
      [&](Stub &Service, ClientContext &Call, bool &WasAnswered) {
        auto Stream = Service.Wait(&Call, idMessage(Id));
        for (v1::Job Now; Stream->Read(&Now); Last = Now) {
          WasAnswered = true;
          if (!Now.has_report())
            OnUpdate(Now);
        }
        return Stream->Finish();
      });
  if (Last.has_report())
    return Last;
  if (!absl::IsUnavailable(Status) || Link->address().empty())
    return Status;
  return absl::UnavailableError(fmt::format(
      "{}\nThe job is stored: later, `passblame wait {}` gets its result",
      std::string(Status.message()), Id));
}

absl::StatusOr<v1::Job> Connection::getJob(const std::string &Id) {
  return Link->call(&Stub::GetJob, idMessage(Id));
}

absl::StatusOr<v1::Job> Connection::cancel(const std::string &Id) {
  return Link->call(&Stub::Cancel, idMessage(Id));
}

absl::StatusOr<v1::JobList> Connection::listJobs(const v1::Page &Page) {
  v1::ListJobsRequest Request;
  *Request.mutable_page() = Page;
  return Link->call(&Stub::ListJobs, Request);
}

absl::StatusOr<v1::Sighting> Connection::getFinding(const std::string &Id) {
  return Link->call(&Stub::GetFinding, idMessage(Id));
}

absl::StatusOr<v1::ToolchainList> Connection::listToolchains(bool IsQuick) {
  v1::ListToolchainsRequest Request;
  Request.set_quick(IsQuick);
  return Link->call(&Stub::ListToolchains, Request);
}

absl::StatusOr<v1::FileList>
Connection::findMissing(const v1::FileList &Request) {
  return Link->call(&Stub::FindMissing, Request);
}

absl::StatusOr<v1::FindingList>
Connection::listFindings(const v1::ListFindingsRequest &Request) {
  return Link->call(&Stub::ListFindings, Request);
}

absl::StatusOr<v1::GroupList>
Connection::listGroups(const v1::ListFindingsRequest &Request) {
  return Link->call(&Stub::ListGroups, Request);
}

absl::StatusOr<v1::PassRanking>
Connection::rankPasses(const v1::ListFindingsRequest &Request) {
  return Link->call(&Stub::RankPasses, Request);
}

absl::StatusOr<v1::Group> Connection::triage(const v1::TriageRequest &Request) {
  return Link->call(&Stub::Triage, Request);
}

absl::StatusOr<v1::SweepReport>
Connection::getSweep(const v1::SweepQuery &Request) {
  return Link->call(&Stub::GetSweep, Request);
}

absl::StatusOr<v1::SweepList>
Connection::listSweeps(const v1::ListSweepsRequest &Request) {
  return Link->call(&Stub::ListSweeps, Request);
}

absl::StatusOr<v1::EntryList>
Connection::listEntries(const v1::ListEntriesRequest &Request) {
  return Link->call(&Stub::ListEntries, Request);
}

absl::StatusOr<v1::Group> Connection::getGroup(const std::string &Id) {
  return Link->call(&Stub::GetGroup, idMessage(Id));
}

absl::StatusOr<v1::Toolchain>
Connection::findToolchain(const std::string &Name) {
  if (Own && isOwnCompiler(Name)) {
    ASSIGN_OR_RETURN(Connection * Here, Own->service());
    return Here->findToolchain(Name);
  }
  v1::ListToolchainsRequest Request;
  Request.set_name(Name);
  ASSIGN_OR_RETURN(v1::ToolchainList One,
                   Link->call(&Stub::ListToolchains, Request));
  for (const v1::Toolchain &Each : One.toolchains())
    if (Name.empty() ? Each.is_default() : Each.name() == Name)
      return Each;
  return absl::InvalidArgumentError("there is no worker for LLVM " + Name);
}

absl::StatusOr<std::string> Connection::runSweep(
    const v1::SweepStart &Start,
    const std::function<absl::StatusOr<v1::EntryList>()> &NextInput,
    const std::function<bool(const v1::SweepProgress &)> &OnProgress) {
  std::string Id;
  absl::Status ClientStatus;
  absl::Status ServerStatus =
      Link->once([&](Stub &Service, ClientContext &Call, bool &) {
        auto Stream = Service.RunSweep(&Call);
        v1::SweepStep Step;
        *Step.mutable_start() = Start;
        Stream->Write(Step);
        for (v1::SweepProgress Now; ClientStatus.ok() && Stream->Read(&Now);) {
          Id = Now.sweep();
          if (!OnProgress(Now))
            ClientStatus = absl::CancelledError("the sweep was interrupted");
          if (!ClientStatus.ok() || !Now.wants_input())
            continue;
          absl::StatusOr<v1::EntryList> Input = NextInput();
          ClientStatus = Input.status();
          *Step.mutable_input() = std::move(Input).value_or(v1::EntryList());
          if (!Step.input().entries().empty())
            Stream->Write(Step);
          else if (ClientStatus.ok())
            Stream->WritesDone();
        }
        if (!ClientStatus.ok())
          Call.TryCancel();
        return Stream->Finish();
      });
  ClientStatus.Update(ServerStatus);
  if (!Id.empty() &&
      (absl::IsUnavailable(ClientStatus) || absl::IsCancelled(ClientStatus)))
    return absl::UnavailableError(fmt::format(
        "{}\nLater, the same command resumes sweep {}",
        absl::IsCancelled(ClientStatus)
            ? "lost the connection to passblamed at " + Link->address()
            : std::string(ClientStatus.message()),
        Id));
  RETURN_IF_ERROR(ClientStatus);
  return Id;
}

absl::StatusOr<v1::Job> Connection::record(v1::RecordRequest Request) {
  Request.set_idempotency_key(randomKey());
  return Link->call(&Stub::Record, Request);
}

absl::StatusOr<v1::Reproducer>
Connection::putReproducer(const v1::Reproducer &New) {
  return Link->call(&Stub::PutReproducer, New);
}

absl::StatusOr<v1::Reproducer>
Connection::getReproducer(const v1::Reproducer &Wanted) {
  return Link->call(&Stub::GetReproducer, Wanted);
}

absl::StatusOr<Connection::Trial> Connection::tryOut(const v1::Request &Request,
                                                     const std::string *Module,
                                                     bool ClampsLimits) {
  if (runsHere(Request)) {
    ASSIGN_OR_RETURN(Connection * Here, Own->prepare(Request, *this));
    return Here->tryOut(Request, Module, ClampsLimits);
  }
  Trial Result;
  RETURN_IF_ERROR(
      Link->withRetries([&](Stub &Service, ClientContext &Call, bool &) {
        auto Stream = Service.Try(&Call);
        v1::TryRequest Part;
        *Part.mutable_request() = Request;
        Part.set_cuts_limits(ClampsLimits);
        if (Module)
          Part.mutable_request()->mutable_module()->clear_sha256();
        bool IsOpen = Stream->Write(Part);
        for (size_t At = 0; IsOpen && Module && At < Module->size();
             At += ChunkSize) {
          Part.set_module(Module->substr(At, ChunkSize));
          IsOpen = Stream->Write(Part);
        }
        Stream->WritesDone();

        Result = {};
        for (v1::TryReply Reply; Stream->Read(&Reply);) {
          Result.Output += Reply.output();
          Result.Report = Reply.report();
        }
        return Stream->Finish();
      }));
  return Result;
}

absl::StatusOr<v1::Report> Connection::inquire(const v1::Request &Request,
                                               const std::string *Module) {
  ASSIGN_OR_RETURN(Trial Answer, tryOut(Request, Module));
  RETURN_IF_ERROR(statusOf(Answer.Report));
  return Answer.Report;
}

} // namespace passblame
