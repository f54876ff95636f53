#include "server/Admission.h"

#include "server/Dispatch.h"
#include "storage/Files.h"
#include "support/Findings.h"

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
  if (Request.has_baseline())
    RETURN_IF_ERROR(claimFiles(Db,
                               *Request.mutable_baseline()->mutable_request(),
                               /*HasStoredModule=*/true));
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
  if (!Request.compiler().empty() && Toolchain.engine() != v1::ENGINE_STOCK)
    return absl::InvalidArgumentError(
        fmt::format("the toolchain {} is a worker, which takes only the "
                    "arguments of opt and llc",
                    Toolchain.name()));
  return resultKeys(Request, Toolchain);
}

absl::StatusOr<AdmittedJob> admitJob(ServerState &State,
                                     const v1::SubmitRequest &Submission,
                                     const std::string &Submitter) {
  if (Submission.request().has_inquiry() || Submission.request().hasty())
    return absl::InvalidArgumentError("inquiry and hasty are for Try only");
  if (Submission.request().has_baseline())
    return absl::InvalidArgumentError(
        "a baseline is for Record only; `passblame regress` makes the runs");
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

/// Nothing of \p Job will ever run here, so its plugins and limits are only
/// data.
static absl::Status admitFromClient(ServerState &State, v1::Job &Job) {
  v1::Request &Request = *Job.mutable_request();
  v1::Report &Report = *Job.mutable_report();
  if (!v1::Verdict_IsValid(Report.verdict()) || !Report.verdict() ||
      (Report.verdict() == v1::VERDICT_FINDING) == Report.findings().empty())
    return absl::InvalidArgumentError(
        "the report's verdict does not fit its findings");
  RETURN_IF_ERROR(claimFiles(State.Db, Request, /*HasStoredModule=*/true));
  if (Report.has_output())
    RETURN_IF_ERROR(claimFile(State.Db, Report.output().sha256()).status());
  auto Plugins = std::move(*Request.mutable_plugins());
  Request.clear_plugins();
  RETURN_IF_ERROR(normalize(Request, State.Config));
  *Request.mutable_plugins() = std::move(Plugins);
  Report.set_from_client(true);
  return absl::OkStatus();
}

static absl::StatusOr<v1::Job> admitClientsWord(ServerState &State,
                                                const v1::RecordRequest &Found,
                                                const std::string &Submitter) {
  RETURN_IF_ERROR(checkLabels(Found.labels()));
  v1::SubmitRequest Submission;
  *Submission.mutable_request() = Found.request();
  Submission.set_idempotency_key(Found.idempotency_key());
  v1::Job Job;
  if (!Found.idempotency_key().empty())
    Job.set_id(jobId(Submission, Submitter));
  Job.set_submitter(Submitter);
  Job.set_no_cache(true);
  *Job.mutable_labels() = Found.labels();
  *Job.mutable_request() = Found.request();
  *Job.mutable_report() = Found.report();
  RETURN_IF_ERROR(admitFromClient(State, Job));
  // No client can choose an ID, and so take the place of another finding.
  std::string Key = Submitter + Job.request().SerializeAsString() +
                    Job.report().llvm_version();
  for (const v1::Finding &Finding : Job.report().findings())
    Key += Finding.pass_label() + Finding.message();
  setFindingIds(*Job.mutable_report(), Key);
  return Job;
}

absl::StatusOr<v1::Job> admitRecord(ServerState &State,
                                    const v1::RecordRequest &Found,
                                    const std::string &Submitter) {
  if (isOwnCompiler(Found.request().llvm()) && !State.Config.isEmbedded())
    return admitClientsWord(State, Found, Submitter);
  if (Found.request().has_baseline() &&
      std::ranges::all_of(Found.report().findings(), isRegression))
    return admitClientsWord(State, Found, Submitter);
  v1::Report Report = Found.report();
  // The server can check for any other kind itself, so it takes no client's
  // word.
  if (Report.findings_size() != 1 ||
      Report.findings(0).kind() != v1::FINDING_KIND_MISCOMPILE)
    return absl::InvalidArgumentError(
        "only a miscompile can be recorded, or regressions, or the report of a "
        "compiler that the client ran itself");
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
  if (isOwnCompiler(Job.request().llvm()) || Job.request().has_baseline())
    return admitFromClient(State, Job);
  RETURN_IF_ERROR(
      claimFiles(State.Db, *Job.mutable_request(), /*HasStoredModule=*/true));
  return normalize(*Job.mutable_request(), State.Config);
}

} // namespace passblame
