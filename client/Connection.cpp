#include "client/Connection.h"

#include "proto/Address.h"
#include "proto/Sha256.h"
#include "proto/Socket.h"
#include "proto/service.grpc.pb.h"
#include "server/Server.h"

#include <fmt/format.h>
#include <grpcpp/grpcpp.h>

namespace passblame {

using Stub = v1::Passblame::Stub;

struct Connection::Link {
  absl::Status explain(const grpc::Status &Status) const {
    if (Status.error_code() == grpc::StatusCode::UNAVAILABLE)
      return absl::UnavailableError(
          fmt::format("cannot reach passblamed at {}; start it, or check "
                      "without --server and PASSBLAME_SERVER ({})",
                      Address, Status.error_message()));
    if (Status.error_code() == grpc::StatusCode::UNIMPLEMENTED)
      return absl::UnavailableError(
          Address + " is not a passblamed that knows this command");
    return {static_cast<absl::StatusCode>(Status.error_code()),
            Status.error_message()};
  }

  template <typename In, typename Out>
  absl::StatusOr<Out> call(grpc::Status (Stub::*Method)(grpc::ClientContext *,
                                                        const In &, Out *),
                           const In &Request) const {
    grpc::ClientContext Call;
    // Longer than the daemon waits for a busy database.
    Call.set_deadline(std::chrono::system_clock::now() +
                      std::chrono::minutes(2));
    Out Reply;
    RETURN_IF_ERROR(explain((*Service.*Method)(&Call, Request, &Reply)));
    return Reply;
  }

  std::string Address;
  std::unique_ptr<Server> Embedded;
  std::unique_ptr<Stub> Service;
};

Connection::Connection(std::unique_ptr<Link> Opened) : To(std::move(Opened)) {}
Connection::Connection(Connection &&) noexcept = default;
Connection::~Connection() = default;

absl::StatusOr<Connection> Connection::open(const Location &Where) {
  auto To = std::make_unique<Link>();
  To->Address = Where.Server;
  if (Where.Server.empty()) {
    Settings Config{.Database = Where.Database, .Slots = Where.Jobs};
    if (const char *Folder = std::getenv("PASSBLAME_WORKER_DIR"))
      Config.WorkerFolders.emplace_back(Folder);
    ASSIGN_OR_RETURN(To->Embedded, Server::start(Config));
    To->Service = v1::Passblame::NewStub(To->Embedded->inProcessChannel());
  } else {
    grpc::ChannelArguments Arguments;
    // CI machines often set http_proxy, for which this traffic is not meant.
    Arguments.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    Arguments.SetMaxReceiveMessageSize(-1);
    To->Service = v1::Passblame::NewStub(grpc::CreateCustomChannel(
        grpcAddress(Where.Server), grpc::InsecureChannelCredentials(),
        Arguments));
  }
  return Connection(std::move(To));
}

absl::Status Connection::provide(v1::File &File, const std::string &Content) {
  File.set_sha256(Sha256().add(Content).hex());
  File.set_size(Content.size());
  v1::FileList Wanted;
  *Wanted.add_files() = File;
  ASSIGN_OR_RETURN(v1::FileList Missing, findMissing(Wanted));
  if (Missing.files().empty())
    return absl::OkStatus();

  grpc::ClientContext Call;
  v1::File Stored;
  auto Stream = To->Service->Upload(&Call, &Stored);
  v1::Chunk Next;
  for (size_t At = 0; At < Content.size(); At += ChunkSize) {
    Next.set_data(Content.substr(At, ChunkSize));
    if (!Stream->Write(Next))
      break;
  }
  Stream->WritesDone();
  return To->explain(Stream->Finish());
}

absl::StatusOr<std::string> Connection::download(const v1::File &File) {
  grpc::ClientContext Call;
  auto Stream = To->Service->Download(&Call, File);
  std::string Content;
  for (v1::Chunk Next; Stream->Read(&Next);)
    Content += Next.data();
  RETURN_IF_ERROR(To->explain(Stream->Finish()));
  return Content;
}

static v1::Id idMessage(const std::string &Id) {
  v1::Id Message;
  Message.set_id(Id);
  return Message;
}

absl::StatusOr<v1::Job> Connection::submit(const v1::SubmitRequest &Request) {
  return To->call(&Stub::Submit, Request);
}

absl::StatusOr<v1::Job>
Connection::wait(const std::string &Id,
                 const std::function<void(const v1::Job &)> &OnUpdate) {
  grpc::ClientContext Call;
  auto Stream = To->Service->Wait(&Call, idMessage(Id));
  v1::Job Last;
  for (v1::Job Now; Stream->Read(&Now); Last = Now)
    if (!Now.has_report())
      OnUpdate(Now);
  absl::Status Ended = To->explain(Stream->Finish());
  if (Last.has_report())
    return Last;
  if (Last.id().empty() || absl::IsInternal(Ended))
    return Ended;
  return absl::UnavailableError(
      fmt::format("lost passblamed at {}; once it is back, `passblame wait {}` "
                  "gets the answer",
                  To->Address, Last.id()));
}

absl::StatusOr<v1::Job> Connection::getJob(const std::string &Id) {
  return To->call(&Stub::GetJob, idMessage(Id));
}

absl::StatusOr<v1::Job> Connection::cancel(const std::string &Id) {
  return To->call(&Stub::Cancel, idMessage(Id));
}

absl::StatusOr<v1::JobList> Connection::listJobs(const v1::Page &Page) {
  v1::ListJobsRequest Request;
  *Request.mutable_page() = Page;
  return To->call(&Stub::ListJobs, Request);
}

absl::StatusOr<v1::Sighting> Connection::getFinding(const std::string &Id) {
  return To->call(&Stub::GetFinding, idMessage(Id));
}

absl::StatusOr<v1::ToolchainList> Connection::listToolchains() {
  return To->call(&Stub::ListToolchains, v1::ListToolchainsRequest());
}

absl::StatusOr<v1::FileList>
Connection::findMissing(const v1::FileList &Request) {
  return To->call(&Stub::FindMissing, Request);
}

absl::StatusOr<v1::FindingList>
Connection::listFindings(const v1::ListFindingsRequest &Request) {
  return To->call(&Stub::ListFindings, Request);
}

absl::StatusOr<v1::GroupList>
Connection::listGroups(const v1::ListFindingsRequest &Request) {
  return To->call(&Stub::ListGroups, Request);
}

absl::StatusOr<v1::PassRanking>
Connection::rankPasses(const v1::ListFindingsRequest &Request) {
  return To->call(&Stub::RankPasses, Request);
}

absl::StatusOr<v1::Group> Connection::triage(const v1::TriageRequest &Request) {
  return To->call(&Stub::Triage, Request);
}

absl::StatusOr<v1::SweepReport>
Connection::getSweep(const v1::SweepQuery &Request) {
  return To->call(&Stub::GetSweep, Request);
}

absl::StatusOr<v1::SweepList>
Connection::listSweeps(const v1::ListSweepsRequest &Request) {
  return To->call(&Stub::ListSweeps, Request);
}

absl::StatusOr<v1::EntryList>
Connection::listEntries(const v1::ListEntriesRequest &Request) {
  return To->call(&Stub::ListEntries, Request);
}

absl::StatusOr<v1::Group> Connection::getGroup(const std::string &Id) {
  return To->call(&Stub::GetGroup, idMessage(Id));
}

absl::StatusOr<v1::Toolchain>
Connection::findToolchain(const std::string &Name) {
  v1::ListToolchainsRequest Request;
  Request.set_name(Name);
  ASSIGN_OR_RETURN(v1::ToolchainList One,
                   To->call(&Stub::ListToolchains, Request));
  for (const v1::Toolchain &Each : One.toolchains())
    if (Name.empty() ? Each.is_default() : Each.name() == Name)
      return Each;
  return absl::InvalidArgumentError("there is no worker for LLVM " + Name);
}

absl::StatusOr<std::string> Connection::runSweep(
    const v1::SweepStart &Start,
    const std::function<absl::StatusOr<v1::EntryList>()> &NextInput,
    const std::function<bool(const v1::SweepProgress &)> &OnProgress) {
  grpc::ClientContext Call;
  auto Stream = To->Service->RunSweep(&Call);
  v1::SweepStep Step;
  *Step.mutable_start() = Start;
  Stream->Write(Step);
  std::string Id;
  absl::Status Ours;
  for (v1::SweepProgress Now; Ours.ok() && Stream->Read(&Now);) {
    Id = Now.sweep();
    if (!OnProgress(Now))
      Ours = absl::CancelledError("the sweep was interrupted");
    if (!Ours.ok() || !Now.wants_input())
      continue;
    absl::StatusOr<v1::EntryList> Input = NextInput();
    Ours = Input.status();
    *Step.mutable_input() = std::move(Input).value_or(v1::EntryList());
    if (!Step.input().entries().empty())
      Stream->Write(Step);
    else if (Ours.ok())
      Stream->WritesDone();
  }
  if (!Ours.ok())
    Call.TryCancel();
  Ours.Update(To->explain(Stream->Finish()));
  if (!Id.empty() && (absl::IsUnavailable(Ours) || absl::IsCancelled(Ours)))
    return absl::UnavailableError(
        fmt::format("lost passblamed at {}; once it is back, the same command "
                    "resumes sweep {}",
                    To->Address, Id));
  RETURN_IF_ERROR(Ours);
  return Id;
}

absl::StatusOr<v1::Job> Connection::record(const v1::RecordRequest &Request) {
  return To->call(&Stub::Record, Request);
}

absl::StatusOr<v1::Reproducer>
Connection::putReproducer(const v1::Reproducer &New) {
  return To->call(&Stub::PutReproducer, New);
}

absl::StatusOr<v1::Reproducer>
Connection::getReproducer(const v1::Reproducer &Wanted) {
  return To->call(&Stub::GetReproducer, Wanted);
}

absl::StatusOr<Connection::Trial>
Connection::tryOut(const v1::Request &Request, const std::string *Module) {
  grpc::ClientContext Call;
  auto Stream = To->Service->Try(&Call);
  v1::TryRequest Part;
  *Part.mutable_request() = Request;
  if (Module)
    Part.mutable_request()->mutable_module()->clear_sha256();
  bool IsOpen = Stream->Write(Part);
  for (size_t At = 0; IsOpen && Module && At < Module->size();
       At += ChunkSize) {
    Part.set_module(Module->substr(At, ChunkSize));
    IsOpen = Stream->Write(Part);
  }
  Stream->WritesDone();

  Trial Result;
  for (v1::TryReply Reply; Stream->Read(&Reply);) {
    Result.Output += Reply.output();
    Result.Report = Reply.report();
  }
  RETURN_IF_ERROR(To->explain(Stream->Finish()));
  return Result;
}

} // namespace passblame
