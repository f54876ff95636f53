// The commands that make a request.

#include "client/Commands.h"
#include "client/base/Files.h"
#include "client/base/Output.h"
#include "client/render/Comparison.h"
#include "client/render/Lists.h"
#include "support/process/Interruption.h"

namespace passblame {

static absl::StatusOr<std::vector<v1::Job>>
submit(Console &User, Connection &To, const RequestOptions &Options,
       const CheckOptions &Manner) {
  ASSIGN_OR_RETURN(std::vector<PastedCommand> Commands,
                   commandsOf(Options, To));
  if ((Manner.NoWait || Options.KeepsOutput) &&
      (Options.Llvms.size() > 1 || Commands.size() > 1))
    return absl::InvalidArgumentError(
        std::string(Manner.NoWait ? "--no-wait" : "--output") +
        " takes one LLVM, and one module");
  v1::SubmitRequest Submission;
  Submission.set_no_cache(Options.NoCache);
  Submission.mutable_labels()->insert(Options.Labels.begin(),
                                      Options.Labels.end());
  std::vector<v1::Job> Jobs;
  for (const PastedCommand &Command : Commands) {
    ASSIGN_OR_RETURN(*Submission.mutable_request(),
                     provideRequest(Options, Command, To));
    User.rememberPlugins(Submission.request());
    for (const std::string &Llvm :
         Options.Llvms.empty() ? std::vector{Command.Llvm} : Options.Llvms) {
      Submission.mutable_request()->set_llvm(Llvm);
      ASSIGN_OR_RETURN(Jobs.emplace_back(), To.submit(Submission));
    }
  }
  return Jobs;
}

/// One answer for all the backends of a link.
static v1::Report merge(const std::vector<v1::Report> &Backends) {
  v1::Report Whole = Backends[0];
  Whole.set_verdict(compare(Backends).verdict());
  Whole.set_path("the link of " + count(Backends.size(), "module", "modules"));
  Whole.clear_job_id();
  Whole.clear_findings();
  Whole.clear_notes();
  Whole.clear_error();
  Whole.clear_executions();
  for (const v1::Report &Each : Backends) {
    Whole.set_executions(Whole.executions() + Each.executions());
    Whole.set_cached(Whole.cached() && Each.cached());
    if (Each.incomplete() || !Each.error().empty())
      Whole.set_incomplete(true);
    Whole.mutable_findings()->MergeFrom(Each.findings());
    for (const v1::Finding &Finding : Each.findings())
      Whole.add_notes(Finding.id() + " is in the backend of " + Each.path());
    for (const std::string &Note : Each.notes())
      Whole.add_notes(Each.path() + ": " + Note);
    if (Each.verdict() == Whole.verdict() && Whole.error().empty())
      Whole.set_error(Each.error());
    if (!Each.error().empty())
      Whole.add_notes(
          Each.path() + " was not checked" +
          (Each.error() == Whole.error() ? "" : ": " + Each.error()));
  }
  return Whole;
}

static absl::Status saveOutput(Console &User, const v1::Report &Report,
                               const std::string &Path) {
  if (!Report.has_output())
    return absl::OkStatus();
  ASSIGN_OR_RETURN(Connection * To, User.service());
  ASSIGN_OR_RETURN(std::string Content, To->download(Report.output()));
  return writeOutput(Path, Content);
}

Exit check(Console &User, RequestOptions Options, const CheckOptions &Manner) {
  if (Manner.Output == "-")
    User.Out = stderr;
  Options.KeepsOutput = !Manner.Output.empty();
  if (Manner.NoWait && User.server().empty())
    return absl::InvalidArgumentError(
        "--no-wait needs a daemon to run the job; name one with --server");
  if (Options.KeepsOutput)
    RETURN_IF_ERROR(reserveOutput(Manner.Output));
  ASSIGN_OR_RETURN(Connection * To, User.serviceForWork());
  // It may be the database that has just been made.
  if (Options.KeepsOutput)
    RETURN_IF_ERROR(checkNoDatabase(Manner.Output));
  ASSIGN_OR_RETURN(std::vector<v1::Job> Jobs,
                   submit(User, *To, Options, Manner));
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
  if (Options.Llvms.size() > 1)
    return User.conclude(compare(Results));

  v1::Report Report = Results.size() > 1 ? merge(Results) : Results[0];
  if (!User.server().empty() && !Jobs[0].request().plugins().empty())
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
  if (!Options.Command && Options.Files.empty())
    WithFile.Files = {"-"};
  ASSIGN_OR_RETURN(Connection * To, User.serviceForWork());
  ASSIGN_OR_RETURN(PastedCommand Command,
                   onlyCommandOf(WithFile, *To, "pipeline"));

  // The passes depend on the target, which the flags alone can give.
  std::string Module = "declare void @f()";
  if (Command.Input != "-" || !Options.Files.empty()) {
    ASSIGN_OR_RETURN(Module, Command.read(Command.Input));
  }
  v1::Request Request = draftRequest(Options, Command);
  RETURN_IF_ERROR(provideSideFiles(Command, Request, *To));
  Request.mutable_inquiry()->set_list_passes(true);
  ASSIGN_OR_RETURN(Connection::Trial Listed, To->tryOut(Request, &Module));
  if (!Listed.Report.error().empty())
    return User.conclude(Listed.Report);
  User.print(Listed.Report, renderPasses);
  return ExitClean;
}

} // namespace passblame
