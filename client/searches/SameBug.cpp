#include "client/searches/SameBug.h"

#include "client/searches/repro/Regression.h"
#include "client/searches/repro/StoredCase.h"
#include "support/Findings.h"
#include "support/text/Strings.h"

namespace passblame {

std::vector<v1::Check> checksFor(const v1::Finding &Finding) {
  switch (Finding.kind()) {
  case v1::FINDING_KIND_MISCOMPILE:
    return {v1::CHECK_WRONG_CODE};
  case v1::FINDING_KIND_DEBUG_LOSS:
    return {v1::CHECK_DEBUG_LOSS};
  case v1::FINDING_KIND_METADATA_LOSS:
    return {v1::CHECK_METADATA_LOSS};
  case v1::FINDING_KIND_DEBUG_VARIANCE:
  case v1::FINDING_KIND_NONDETERMINISM:
    return {v1::CHECK_DEBUG_VARIANCE};
  default:
    // It may take the debug info that only one twin has.
    if (Finding.twin() == v1::TWIN_PLAIN || Finding.twin() == v1::TWIN_DEBUG)
      return {v1::CHECK_VERIFY, v1::CHECK_DEBUG_VARIANCE};
    return {v1::CHECK_VERIFY};
  }
}

/// The output of the first compiler says nothing about another's.
static v1::Request withoutComparison(const ReproContext &Context) {
  v1::Request Request = Context.request();
  std::vector<v1::Check> Checks = checksFor(Context.Finding);
  Request.mutable_checks()->Assign(Checks.begin(), Checks.end());
  if (Checks[0] != v1::CHECK_METADATA_LOSS)
    Request.clear_metadata();
  Request.clear_keep_output();
  if (!Request.has_origin())
    return Request;
  Request.clear_side_files();
  for (const v1::File &File : Context.request().side_files())
    if (File.name() != Request.origin().output())
      *Request.add_side_files() = File;
  Request.mutable_origin()->Clear();
  Request.mutable_origin()->set_command(Context.request().origin().command());
  return Request;
}

using MaybeRequest = absl::StatusOr<std::optional<v1::Request>>;

/// An older LLVM reads no bitcode of a newer one, but it may read its text. It
/// takes the finding's own toolchain to write that.
static MaybeRequest asText(Connection &Service, v1::Request Request) {
  if (isOwnCompiler(Request.llvm()) || !Request.thin_index().empty() ||
      Request.has_edit())
    return std::nullopt;
  v1::Request Printing = Request;
  Printing.mutable_inquiry()->set_module_before(1);
  absl::StatusOr<Connection::Trial> Printed =
      Service.tryOut(Printing, nullptr, /*ClampsLimits=*/true);
  if (!Printed.ok() || Printed->Output.empty())
    return std::nullopt;
  RETURN_IF_ERROR(Service.upload(*Request.mutable_module(), Printed->Output));
  return readingText(std::move(Request));
}

static MaybeRequest ofReproducer(Connection &Service,
                                 const ReproContext &Context) {
  for (bool IsReduced : {true, false}) {
    v1::Reproducer Wanted;
    Wanted.set_finding_id(Context.Finding.id());
    Wanted.set_reduced(IsReduced);
    absl::StatusOr<v1::Reproducer> Stored = Service.getReproducer(Wanted);
    if (absl::IsNotFound(Stored.status()))
      continue;
    RETURN_IF_ERROR(Stored.status());
    if (Context.findUnsafe({*Stored}))
      continue;
    v1::Request Request = requestFor(Context, {*Stored});
    Request.mutable_module()->set_sha256(Stored->input().sha256());
    return Request;
  }
  return std::nullopt;
}

/// Only the stock engine takes the arguments of a compiler.
static absl::Status moveTo(v1::Request &Request, const std::string &Name,
                           Connection &Service) {
  ASSIGN_OR_RETURN(v1::Toolchain Llvm, Service.findToolchain(Name));
  if (!Request.compiler().empty() && Llvm.engine() != v1::ENGINE_STOCK &&
      Service.isLocal()) {
    ASSIGN_OR_RETURN(Llvm, Service.addOwnCompiler(Llvm.bin_dir()));
  }
  Request.set_llvm(Llvm.name());
  if (Llvm.engine() == v1::ENGINE_STOCK)
    Request.clear_exhaustive();
  return absl::OkStatus();
}

static absl::StatusOr<v1::Report> rerunRegression(Connection &Service,
                                                  const v1::Sighting &Seen,
                                                  const std::string &Llvm,
                                                  const ReproTask &Task) {
  if (Seen.finding().regression().is_from_front_end())
    return absl::InvalidArgumentError(
        "the front end is the cause, and the finding has no source; run "
        "`passblame regress` on the command");
  ASSIGN_OR_RETURN(
      StoredComparison Stored,
      StoredComparison::open(Service, Seen, Task, /*NeedsB=*/false));
  RETURN_IF_ERROR(moveTo(Stored.B.Safe.Request, Llvm, Service));
  ASSIGN_OR_RETURN(std::string Module,
                   Service.download(Stored.older().request().module()));
  return Stored.search(Service, Module);
}

absl::StatusOr<v1::Report>
rerun(Connection &Service, const v1::Sighting &Seen, const std::string &Llvm,
      const ReproTask &Task, bool UsesReproducer,
      const std::function<absl::StatusOr<v1::Job>(const v1::Job &)> &Await) {
  if (Seen.job().request().has_place())
    return absl::InvalidArgumentError(
        "the finding is from " + oneLine(Seen.job().request().compiler()) +
        ", which reads your own files; paste its command after --");
  ReproContext Context(Seen, Task.Allowed);
  RETURN_IF_ERROR(checkConsent(Context));
  if (isRegression(Context.Finding))
    return rerunRegression(Service, Seen, Llvm, Task);

  v1::Request Stored = withoutComparison(Context);
  std::vector<std::function<MaybeRequest()>> Forms{
      [&] { return ofReproducer(Service, Context); }};
  if (!UsesReproducer)
    Forms.insert(Forms.begin(), {[&] { return Stored; },
                                 [&] { return asText(Service, Stored); }});
  std::optional<v1::Report> Refusal;
  for (const auto &Form : Forms) {
    ASSIGN_OR_RETURN(std::optional<v1::Request> Request, Form());
    if (!Request)
      continue;
    v1::SubmitRequest Submission;
    *Submission.mutable_request() = *Request;
    Submission.set_no_cache(Task.NoCache);
    RETURN_IF_ERROR(moveTo(*Submission.mutable_request(), Llvm, Service));
    ASSIGN_OR_RETURN(v1::Job Queued, Service.submit(Submission));
    ASSIGN_OR_RETURN(v1::Job Done, Await(Queued));
    v1::Report &Report = *Done.mutable_report();
    if (Report.verdict() != v1::VERDICT_INVALID_INPUT &&
        Report.verdict() != v1::VERDICT_USAGE_ERROR) {
      if (Refusal && &Form == &Forms.back())
        Report.add_notes("this LLVM refuses the finding's original command, so "
                         "its reproducer was run");
      // An option that is left out may be what the bug needs.
      if (!Context.Safe.LeftOut.empty()) {
        Report.set_incomplete(true);
        Report.add_notes(describeLeftOut(Context));
      }
      return Report;
    }
    Refusal = Refusal.value_or(Report);
  }
  if (!Refusal)
    return absl::InvalidArgumentError(
        "the finding has no stored reproducer; `passblame repro` makes one");
  return *Refusal;
}

} // namespace passblame
