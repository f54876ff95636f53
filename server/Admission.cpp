#include "server/Admission.h"

#include "server/Dispatch.h"
#include "storage/Files.h"

#include <fmt/format.h>

namespace passblame {

absl::Status checkOpen(const ServerState &State) {
  return State.Threads.isClosed() ? absl::UnavailableError("it is stopping")
                                  : absl::OkStatus();
}

absl::Status checkRoom(ServerState &State) {
  RETURN_IF_ERROR(checkOpen(State));
  if (State.Threads.waiting() < State.Config.Max.Queue)
    return absl::OkStatus();
  return busyError(fmt::format(
      "the queue is at its limit of {} jobs (passblamed --max-queue)",
      State.Config.Max.Queue));
}

/// Keeps the request's files from gc, and replaces the sizes that it states.
static absl::Status claimFiles(Database &Db, v1::Request &Request,
                               bool HasStoredModule) {
  std::vector<v1::File *> Files;
  if (HasStoredModule)
    Files.push_back(Request.mutable_module());
  for (v1::File &File : *Request.mutable_side_files())
    Files.push_back(&File);
  for (v1::File *File : Files) {
    ASSIGN_OR_RETURN(uint64_t Size, claimFile(Db, File->sha256()));
    File->set_size(Size);
  }
  return absl::OkStatus();
}

absl::StatusOr<ResultKeys>
admitRequest(ServerState &State, v1::Request &Request, bool HasStoredModule) {
  RETURN_IF_ERROR(claimFiles(State.Db, Request, HasStoredModule));
  RETURN_IF_ERROR(normalize(Request, State.Config));
  RETURN_IF_ERROR(checkTimeAndMemory(Request, State.Config.Max));
  ASSIGN_OR_RETURN(v1::Toolchain Toolchain,
                   findToolchain(State, Request.llvm()));
  Request.set_llvm(Toolchain.name());
  return resultKeys(Request, Toolchain);
}

absl::StatusOr<AdmittedJob> admitJob(ServerState &State,
                                     const v1::SubmitRequest &Submission,
                                     const std::string &Submitter) {
  if (Submission.request().has_inquiry() || Submission.request().hasty())
    return absl::InvalidArgumentError("inquiry and hasty are for Try only");
  RETURN_IF_ERROR(checkLabels(Submission.labels()));
  v1::Job Job;
  if (!Submission.idempotency_key().empty())
    Job.set_id(jobId(Submission, Submitter));
  Job.set_submitter(Submitter);
  *Job.mutable_request() = Submission.request();
  *Job.mutable_labels() = Submission.labels();
  Job.set_no_cache(Submission.no_cache());
  ASSIGN_OR_RETURN(ResultKeys Keys,
                   admitRequest(State, *Job.mutable_request()));
  return AdmittedJob{std::move(Job), std::move(Keys)};
}

absl::StatusOr<v1::Job> admitMiscompile(ServerState &State,
                                        const v1::RecordRequest &Found,
                                        const std::string &Submitter) {
  v1::Report Report = Found.report();
  // The server can check for any other kind itself, so it takes no client's
  // word.
  if (Report.findings_size() != 1 ||
      Report.findings(0).kind() != v1::FINDING_KIND_MISCOMPILE)
    return absl::InvalidArgumentError("only a miscompile can be recorded");
  v1::SubmitRequest Submission;
  *Submission.mutable_request() = Found.request();
  Submission.set_no_cache(true);
  Submission.set_idempotency_key(Found.idempotency_key());
  ASSIGN_OR_RETURN(AdmittedJob Admitted,
                   admitJob(State, Submission, Submitter));
  setFindingIds(Report,
                Admitted.Keys.ForThisName + Report.findings(0).message());
  Report.set_verdict(v1::VERDICT_FINDING);
  *Admitted.Job.mutable_report() = std::move(Report);
  return Admitted.Job;
}

absl::Status admitImported(ServerState &State, v1::Job &Job,
                           const std::string &Submitter) {
  Job.set_submitter(Submitter);
  RETURN_IF_ERROR(
      claimFiles(State.Db, *Job.mutable_request(), /*HasStoredModule=*/true));
  return normalize(*Job.mutable_request(), State.Config);
}

} // namespace passblame
