#include "client/connection/OwnCompilers.h"

#include "client/connection/Channel.h"
#include "support/Findings.h"

namespace passblame {

absl::StatusOr<Connection *> OwnCompilers::service() {
  std::scoped_lock Lock(Mutex);
  if (!Service) {
    Folder.emplace();
    ASSIGN_OR_RETURN(Connection Opened,
                     Connection::open({.Database = Folder->path() / "db",
                                       .Jobs = Daemon.Jobs,
                                       .NoSandbox = Daemon.NoSandbox}));
    Service.emplace(std::move(Opened));
  }
  return &*Service;
}

absl::StatusOr<Connection *> OwnCompilers::prepare(const v1::Request &Request,
                                                   Connection &Store) {
  ASSIGN_OR_RETURN(Connection * Here, service());
  v1::Job Job;
  *Job.mutable_request() = Request;
  RETURN_IF_ERROR(Here->copyFiles(Job, Store));
  return Here;
}

absl::StatusOr<v1::Toolchain>
Connection::addOwnCompiler(const std::filesystem::path &Path,
                           const std::vector<std::string> &Environment) {
  if (!Own)
    return findToolchain(Link->embedded()->addOwnCompiler(Path, Environment));
  ASSIGN_OR_RETURN(Connection * Here, Own->service());
  return Here->addOwnCompiler(Path, Environment);
}

bool Connection::runsHere(const v1::Request &Request) const {
  return Own && isOwnCompiler(Request.llvm());
}

absl::StatusOr<v1::Job>
Connection::runHere(const v1::SubmitRequest &Submission) {
  ASSIGN_OR_RETURN(Connection * Here,
                   Own->prepare(Submission.request(), *this));
  ASSIGN_OR_RETURN(v1::Job Queued, Here->submit(Submission));
  auto CancelIfInterrupted = [&](const v1::Job &Now) {
    if (wasInterrupted())
      Here->cancel(Now.id()).IgnoreError();
  };
  ASSIGN_OR_RETURN(v1::Job Done, Here->wait(Queued.id(), CancelIfInterrupted));
  if (wasInterrupted())
    return absl::CancelledError("the job was cancelled");
  RETURN_IF_ERROR(copyFiles(Done, *Here));
  return Done;
}

} // namespace passblame
