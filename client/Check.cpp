// The commands that make a request.

#include "client/Commands.h"
#include "client/Comparison.h"
#include "client/Files.h"
#include "client/Process.h"
#include "client/render/Lists.h"

namespace passblame {

static absl::Status checkManner(const Console &User, const Draft &Drafted,
                                const CheckOptions &Manner) {
  if (Manner.NoWait && User.server().empty())
    return absl::InvalidArgumentError(
        "--no-wait needs a daemon to run the job; name one with --server");
  if (Drafted.Llvms.size() > 1 && (Manner.NoWait || !Manner.Output.empty()))
    return absl::InvalidArgumentError("--output and --no-wait take one LLVM");
  return absl::OkStatus();
}

static absl::StatusOr<std::vector<v1::Job>>
submit(Console &User, Draft &Drafted, const RequestOptions &Options,
       const CheckOptions &Manner) {
  ASSIGN_OR_RETURN(std::string Module, readModule(Drafted));
  ASSIGN_OR_RETURN(Connection * To, User.service());
  RETURN_IF_ERROR(To->provide(*Drafted.Request.mutable_module(), Module));
  RETURN_IF_ERROR(provideSideFiles(Drafted, *To));

  v1::SubmitRequest Submission;
  Submission.set_no_cache(Options.NoCache);
  Submission.mutable_labels()->insert(Options.Labels.begin(),
                                      Options.Labels.end());
  v1::Request &Request = *Submission.mutable_request() = Drafted.Request;
  Request.set_keep_output(!Manner.Output.empty());
  std::vector<v1::Job> Jobs;
  for (const std::string &Llvm : Drafted.Llvms) {
    Request.set_llvm(Llvm);
    ASSIGN_OR_RETURN(Jobs.emplace_back(), To->submit(Submission));
  }
  return Jobs;
}

static absl::Status saveOutput(Console &User, const v1::Report &Report,
                               const std::string &Path) {
  if (!Report.has_output())
    return absl::OkStatus();
  ASSIGN_OR_RETURN(Connection * To, User.service());
  ASSIGN_OR_RETURN(std::string Content, To->download(Report.output()));
  return writeContent(Path, Content);
}

Exit check(Console &User, const RequestOptions &Options,
           const CheckOptions &Manner) {
  if (Manner.Output == "-")
    User.Out = stderr;
  ASSIGN_OR_RETURN(Draft Drafted, draftRequest(Options));
  RETURN_IF_ERROR(checkManner(User, Drafted, Manner));
  ASSIGN_OR_RETURN(std::vector<v1::Job> Jobs,
                   submit(User, Drafted, Options, Manner));
  if (Manner.NoWait) {
    User.print<v1::Job>(Jobs[0], [](const v1::Job &Job, const Style &) {
      return Job.id() + "\n";
    });
    return ExitClean;
  }

  std::vector<v1::Report> Results;
  for (const v1::Job &Job : Jobs) {
    ASSIGN_OR_RETURN(v1::Job Done, User.await(Job, /*OwnsIt=*/true));
    Results.push_back(Done.report());
  }
  if (wasInterrupted())
    return ExitInterrupted;
  if (Results.size() > 1)
    return User.conclude(compare(Results));

  v1::Report &Report = Results[0];
  if (!User.server().empty() && !Drafted.Request.plugins().empty())
    Report.add_notes("the daemon loaded its own copy of each plugin, which may "
                     "differ from yours");
  // The findings are worth having even if the output cannot be written.
  if (absl::Status Saved = saveOutput(User, Report, Manner.Output);
      !Saved.ok()) {
    Report.set_error(escapeIfBinary(std::string(Saved.message())));
    if (Report.verdict() == v1::VERDICT_CLEAN)
      Report.set_verdict(v1::VERDICT_INCONCLUSIVE);
  }
  return User.conclude(Report);
}

Exit listPasses(Console &User, const RequestOptions &Options) {
  RequestOptions WithFile = Options;
  if (!Options.Command && Options.File.empty())
    WithFile.File = "-";
  ASSIGN_OR_RETURN(Draft Drafted, draftRequest(WithFile));
  if (Drafted.Llvms.size() > 1)
    return absl::InvalidArgumentError("pipeline takes one LLVM");

  // The passes depend on the target, which the flags alone can give.
  std::string Module = "declare void @f()";
  if (Drafted.Input != "-" || Options.File == "-") {
    ASSIGN_OR_RETURN(Module, readModule(Drafted));
  }
  ASSIGN_OR_RETURN(Connection * To, User.service());
  RETURN_IF_ERROR(provideSideFiles(Drafted, *To));
  v1::Request &Request = Drafted.Request;
  Request.set_llvm(Drafted.Llvms[0]);
  Request.mutable_inquiry()->set_list_passes(true);
  ASSIGN_OR_RETURN(Connection::Trial Listed, To->tryOut(Request, &Module));
  if (!Listed.Report.error().empty())
    return User.conclude(Listed.Report);
  User.print(Listed.Report, renderPasses);
  return ExitClean;
}

} // namespace passblame
