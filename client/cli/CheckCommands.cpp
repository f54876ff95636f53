// The commands that run passes on one input: check, bisect and pipeline.

#include "client/base/Files.h"
#include "client/base/Output.h"
#include "client/build/BuildBisection.h"
#include "client/cli/CommandLine.h"
#include "client/cli/SourceLines.h"
#include "client/render/Comparison.h"
#include "client/render/Lists.h"
#include "client/searches/Bisect.h"
#include "client/searches/CompiledProgram.h"
#include "support/process/Interruption.h"
#include "support/text/Reasons.h"

namespace passblame {

static absl::StatusOr<std::vector<v1::Job>>
submit(Console &UI, const InputContext &Context,
       const std::vector<Draft> &All) {
  v1::SubmitRequest Submission;
  Submission.set_no_cache(Context.NoCache);
  *Submission.mutable_labels() = Context.Labels;
  Uploader Files(Context.Service);
  std::vector<v1::Job> Jobs;
  for (const Draft &Each : All) {
    ASSIGN_OR_RETURN(*Submission.mutable_request(),
                     Files.prepare(Each, Context.Template));
    UI.rememberForRepro(Submission.request());
    ASSIGN_OR_RETURN(Jobs.emplace_back(), Context.Service.submit(Submission));
  }
  return Jobs;
}

/// A failure goes into \p Report, whose findings are still worth printing.
static void saveOutput(Connection &Service, const std::string &Path,
                       v1::Report &Report) {
  absl::StatusOr<std::string> Content = Service.download(Report.output());
  absl::Status Saved =
      Content.ok() ? writeOutput(Path, *Content) : Content.status();
  if (Saved.ok())
    return;
  v1::Verdict Before = Report.verdict();
  std::string Detail = escapeIfBinary(std::string(Saved.message()));
  setReason(Report,
            makeReason(v1::REASON_OUTPUT_NOT_SAVED, {{"detail", Detail}}));
  if (Before != v1::VERDICT_CLEAN)
    Report.set_verdict(Before);
}

absl::StatusOr<std::vector<v1::Report>> CommandLine::checkNamedInput() {
  ASSIGN_OR_RETURN(Connection * Service, UI.connect());
  ASSIGN_OR_RETURN(InputContext Context, Request.makeContext(*Service));
  Context.Template.set_keep_output(!Output.empty());
  ASSIGN_OR_RETURN(std::vector<Draft> All, Request.readInput(Context));
  if (Context.Template.keep_output() && All.size() > 1)
    return absl::InvalidArgumentError(
        "--output takes one LLVM, and one module");
  ASSIGN_OR_RETURN(std::vector<v1::Job> Jobs, submit(UI, Context, All));

  std::vector<v1::Report> Results;
  for (size_t I = 0; I < Jobs.size(); ++I) {
    ASSIGN_OR_RETURN(v1::Job Done, UI.await(Jobs[I], /*OwnsIt=*/true));
    if (Done.report().replay() == v1::REPLAY_DIFFERENT && All[I].Fallback) {
      ASSIGN_OR_RETURN(Draft Stock, All[I].Fallback());
      ASSIGN_OR_RETURN(std::vector<v1::Job> Again,
                       submit(UI, Context, {Stock}));
      ASSIGN_OR_RETURN(Done, UI.await(Again[0], /*OwnsIt=*/true));
    }
    Results.push_back(Done.report());
    if (Jobs.size() == 1 && !wasInterrupted()) {
      ASSIGN_OR_RETURN(Results[0],
                       checkCompiledProgram(*Service, Done,
                                            Request.Command.value_or(
                                                std::vector<std::string>())));
      addSourceLine(Results[0], Request, Context);
    }
  }
  if (Request.Llvms.size() > 1)
    return Results;

  v1::Report Report = Results.size() > 1
                          ? mergeReports(Results, All[0].Request.has_place())
                          : Results[0];
  if (!UI.server().empty() && !Report.from_client() &&
      !Jobs[0].request().plugins().empty())
    Report.add_notes("the daemon loaded its own copy of each plugin, which may "
                     "differ from yours");
  return std::vector{Report};
}

static Exit submitAndReturn(Console &UI, const RequestOptions &Options) {
  if (UI.server().empty())
    return absl::InvalidArgumentError(
        "--no-wait needs a daemon to run the job; name one with --server");
  ASSIGN_OR_RETURN(Connection * Service, UI.connect());
  ASSIGN_OR_RETURN(InputContext Context, Options.makeContext(*Service));
  ASSIGN_OR_RETURN(std::vector<Draft> All, Options.readInput(Context));
  if (All.size() > 1)
    return absl::InvalidArgumentError(
        "--no-wait takes one LLVM, and one module");
  ASSIGN_OR_RETURN(std::vector<v1::Job> Jobs, submit(UI, Context, All));
  UI.print<v1::Job>(Jobs[0], [](const v1::Job &Job, const TextStyle &) {
    return Job.id() + "\n";
  });
  return ExitClean;
}

Exit CommandLine::check() {
  if (NoWait)
    return submitAndReturn(UI, Request);
  if (!Id.empty())
    return checkSameAs();
  if (Output == "-")
    UI.Out = stderr;
  if (!Output.empty())
    RETURN_IF_ERROR(reserveOutput(Output));
  ASSIGN_OR_RETURN(Connection * Service, UI.connect(IfNoDatabase::Create));
  // Connecting may have created a database at the output's path.
  if (!Output.empty())
    RETURN_IF_ERROR(checkNoDatabase(Output));
  ASSIGN_OR_RETURN(std::vector<v1::Report> Results, checkNamedInput());
  if (wasInterrupted())
    return ExitInterrupted;
  if (Request.Llvms.size() > 1)
    return UI.printResult(compare(Results));
  if (Results[0].has_output() && !Output.empty())
    saveOutput(*Service, Output, Results[0]);
  return UI.printResult(Results[0]);
}

/// Reads the input of a \p Command that takes one module and one LLVM.
static absl::StatusOr<Draft> readOneDraft(const RequestOptions &Options,
                                          InputContext Context,
                                          const std::string &Command) {
  if (Context.Llvms.size() > 1)
    return absl::InvalidArgumentError(Command + " takes one LLVM");
  Context.ComparesReplay = false;
  ASSIGN_OR_RETURN(std::vector<Draft> All, Options.readInput(Context));
  if (All.size() > 1)
    return absl::InvalidArgumentError(
        Command +
        (All[0].Request.has_place()
             ? " takes one crate; paste the rustc command that `cargo build "
               "-v` prints for it"
             : " takes one ThinLTO backend; paste clang's command for it, "
               "with -fthinlto-index"));
  return std::move(All[0]);
}

static Exit runBisect(Console &UI, const RequestOptions &Options,
                      const std::string &Test) {
  RETURN_IF_ERROR(checkTakesFile(Test));
  ASSIGN_OR_RETURN(Connection * Service, UI.connect(IfNoDatabase::Create));
  ASSIGN_OR_RETURN(InputContext Context, Options.makeContext(*Service));
  // The test gets what the command would write, even if that is assembly.
  Context.Template.set_keep_output(true);
  ASSIGN_OR_RETURN(Draft Only, readOneDraft(Options, Context, "bisect"));
  Context.Template.clear_keep_output();
  ASSIGN_OR_RETURN(v1::Request Request,
                   Uploader(*Service).prepare(Only, Context.Template));

  UI.rememberForRepro(Request);
  v1::Request OfProgram = Request;
  OfProgram.mutable_inquiry()->set_run_program(true);
  ASSIGN_OR_RETURN(Connection::Trial Evaluated, Service->tryOut(OfProgram));
  if (Evaluated.Report.program().has_undefined_behavior()) {
    addSourceLine(Evaluated.Report, Options, Context);
    return UI.printResult(Evaluated.Report);
  }
  ASSIGN_OR_RETURN(
      v1::RecordRequest Found,
      bisect(*Service, Request, testOfFile(Test), Evaluated.Report));
  ASSIGN_OR_RETURN(v1::Job Stored, Service->record(Found));
  return UI.printResult(Stored.report());
}

static Exit runBuildBisection(Console &UI, const RequestOptions &Options,
                              const std::string &Build,
                              const std::string &Test) {
  if (Options.Command || !Options.Files.empty())
    return absl::InvalidArgumentError(
        "--build gets the commands from the build, so it takes no file, and no "
        "command after --");
  ASSIGN_OR_RETURN(Connection * Service, UI.connect(IfNoDatabase::Create));
  ASSIGN_OR_RETURN(InputContext Context, Options.makeContext(*Service));
  ASSIGN_OR_RETURN(std::vector<v1::Job> Jobs,
                   bisectBuild(Build, Test, Context));
  UI.rememberForRepro(Jobs[0].request());
  v1::Report Report = Jobs[0].report();
  Report.clear_findings();
  for (const v1::Job &Each : Jobs) {
    v1::Finding &Finding = *Report.add_findings() = Each.report().findings(0);
    Finding.set_path(Each.report().path());
  }
  return UI.printResult(Report);
}

static Exit listPasses(Console &UI, RequestOptions Options) {
  bool NamesFile = !Options.Files.empty();
  if (!Options.Command && !NamesFile)
    Options.Files = {"-"};
  ASSIGN_OR_RETURN(Connection * Service, UI.connect(IfNoDatabase::Create));
  ASSIGN_OR_RETURN(InputContext Context, Options.makeContext(*Service));
  ASSIGN_OR_RETURN(Draft Only, readOneDraft(Options, Context, "pipeline"));

  // The passes depend only on the target, so a module is optional.
  std::string Module = "declare void @f()";
  if (Only.Module != "-" || NamesFile) {
    ASSIGN_OR_RETURN(Module, Only.read(Only.Module));
  }
  v1::Request Request = Only.complete(Context.Template);
  RETURN_IF_ERROR(Only.uploadSideFiles(Request, *Service));
  Request.mutable_inquiry()->set_list_passes(true);
  ASSIGN_OR_RETURN(Connection::Trial Listed, Service->tryOut(Request, &Module));
  if (!Listed.Report.error().empty())
    return UI.printResult(Listed.Report);
  UI.print(Listed.Report, renderPasses);
  return ExitClean;
}

void CommandLine::addCheckCommands() {
  CLI::App &Check = add(
      "check",
      "Name the pass that crashes, breaks a module or makes the code depend on "
      "debug info",
      "check in.ll -p 'default<O2>' --codegen\n"
      "  passblame check -- llc -mtriple=aarch64 -O2 in.ll\n"
      "  passblame check -- clang -O2 -g -c foo.c",
      [this] { return check(); }, Formats::All);
  addInputOptions(Check);
  addCheckOptions(Check);
  CLI::Option *OutputOption =
      Check
          .add_option(
              "-o,--output", Output,
              "Write the output that opt, llc or clang would have written")
          ->type_name("FILE");
  Check.add_flag("-S", Request.WritesText, "Write opt's output as text IR");
  Check
      .add_flag("--no-wait", NoWait,
                "Print the job's ID, and do not wait for the result")
      ->excludes(OutputOption);
  addSameAsOptions(Check);

  CLI::App &Bisect =
      add("bisect", "Find the pass after which your own test fails",
          "bisect --test './run.sh {}' -- opt -O2 in.ll\n"
          "  passblame bisect --build 'make -j8' --test ./run-tests",
          [this] {
            return BuildLine.empty()
                       ? runBisect(UI, Request, Test)
                       : runBuildBisection(UI, Request, BuildLine, Test);
          });
  Bisect
      .add_option(
          "--test", Test,
          "A shell command, with {} for the tool's output. It exits as for "
          "`git bisect run`: 0 good, 125 skip, other values below 128 bad")
      ->type_name("COMMAND")
      ->required();
  addInputOptions(Bisect);
  addLimitOptions(Bisect);
  CLI::Option *Build =
      Bisect
          .add_option(
              "--build", BuildLine,
              "A shell command that builds the program. The search then starts "
              "with its files, and the test takes no {}")
          ->type_name("COMMAND")
          ->check(notEmpty());
  for (const char *Other : {"--lto", "--passes", "--target", "--codegen",
                            "--llvm", "--load-pass-plugin"})
    Build->excludes(Other);

  addInputOptions(add("pipeline", "Print the passes that a check would run",
                      "pipeline -- llc -mtriple=riscv64 -O2",
                      [this] { return listPasses(UI, Request); }));
}

} // namespace passblame
