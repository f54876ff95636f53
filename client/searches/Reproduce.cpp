#include "client/searches/Reproduce.h"

#include "client/searches/Reduce.h"
#include "client/searches/repro/Narrow.h"
#include "client/searches/repro/Regression.h"
#include "client/searches/repro/Tools.h"
#include "client/searches/repro/Versions.h"
#include "pipelines/blame/Symptom.h"
#include "support/repro/BugReport.h"
#include "support/repro/Commands.h"
#include "support/repro/Script.h"
#include "support/repro/Submitted.h"
#include "support/text/Phrases.h"
#include "support/text/Views.h"

#include <fmt/format.h>

namespace passblame {

/// Returns the stored reproducer, but only if it is safe and works here too.
static absl::StatusOr<std::optional<ReproCase>>
fetchStored(CaseRunner &Runner, Connection &Service, bool IsReduced) {
  v1::Reproducer Wanted;
  Wanted.set_finding_id(Runner.Context.Finding.id());
  Wanted.set_reduced(IsReduced);
  absl::StatusOr<v1::Reproducer> Stored = Service.getReproducer(Wanted);
  if (absl::IsNotFound(Stored.status()))
    return std::nullopt;
  RETURN_IF_ERROR(Stored.status());
  ASSIGN_OR_RETURN(std::string Input, Service.download(Stored->input()));
  ReproCase Found{*Stored, std::move(Input)};
  if (!Stored->llvm_version().empty() || Runner.Context.findUnsafe(Found) ||
      !Runner.stockToolsShow(Found))
    return std::nullopt;
  return Found;
}

static absl::StatusOr<ReproCase> fetchOrMake(CaseRunner &Runner,
                                             Connection &Service,
                                             const ReproTask &Task,
                                             v1::ReproSummary &Summary) {
  if (!Task.NoCache && Task.StoresAs.empty()) {
    ASSIGN_OR_RETURN(std::optional<ReproCase> Stored,
                     fetchStored(Runner, Service, Task.Reduces));
    Summary.set_cached(Stored.has_value());
    if (Stored)
      return *Stored;
  }
  ASSIGN_OR_RETURN(ReproCase Whole, Runner.wholeCase());
  ASSIGN_OR_RETURN(ReproCase Found, isolate(Runner, Whole));
  if (Task.Reduces && !Runner.Context.hasModule()) {
    Summary.add_notes(
        "it is not reduced, because llvm-reduce takes one module, and " +
        Runner.Context.compiler() + " does not");
  } else if (Task.Reduces) {
    ASSIGN_OR_RETURN(Found,
                     reduce(Runner, Whole, Found, Task.BudgetSeconds, Summary));
  }
  return Found;
}

/// Returns the finding as \p Found shows it. That case has other passes than
/// the request, and after a reduction another module.
static absl::StatusOr<v1::Finding>
findingOf(CaseRunner &Runner, const ReproCase &Found, bool MayHaveShrunk) {
  v1::Finding Shown = Runner.Context.Finding;
  if (isFromTest(Shown)) {
    if (Runner.Context.compiler().empty())
      numberForCommand(Shown, v1::Request());
    if (Found.Spec.form() == v1::Reproducer::FORM_ALONE)
      Shown.clear_opt_bisect_limit();
    return Shown;
  }
  ASSIGN_OR_RETURN(std::optional<v1::Finding> Again,
                   Runner.findWithWorker(Found, /*InDetail=*/true));
  if (Again)
    return *Again;
  Shown.clear_opt_bisect_limit();
  if (MayHaveShrunk) {
    Shown.clear_function();
    Shown.clear_counterexample();
    Shown.clear_stack();
    Shown.clear_diff();
    Shown.clear_output_diff();
    Shown.set_message(Symptom(Runner.Context.Finding).Summary);
  }
  return Shown;
}

/// Also puts what the report has learned into \p Found, for the pages.
static absl::Status addFiles(CaseRunner &Runner, ReproCase &Found,
                             const ReproTask &Task, ReproResult &Result) {
  ReproContext Quoted = Runner.Context;
  ASSIGN_OR_RETURN(
      Quoted.Finding,
      findingOf(Runner, Found, Task.Reduces && Quoted.hasModule()));
  std::optional<CaseRunner::Files> All = Runner.filesOf(Found);
  std::optional<std::string> Text =
      Found.extension() == ".bc" && Quoted.compiler().empty()
          ? Runner.pipeThrough("opt -S -preserve-ll-uselistorder", Found)
          : Found.Input;
  if (!All || !Text)
    return absl::UnknownError("a stock tool failed: " + Runner.lastLog());
  if (!driverCommands(Quoted, Found).empty() &&
      !Quoted.Finding.counterexample().driver().empty())
    (*All)[Found.driverName()] = Quoted.Finding.counterexample().driver();
  ASSIGN_OR_RETURN(std::string Versions,
                   describeVersions(Runner, Found, Quoted.Finding, Task.Llvms));
  (*All)["report.md"] = bugReport(Quoted, Found, Versions);
  *Found.Spec.mutable_shown() = Quoted.Finding;
  Found.Spec.set_versions(Versions);

  // LLVM's tests have opt and llc at hand.
  if (Quoted.compiler().empty())
    (*All)[Found.testName()] = litTest(Quoted, Found, *Text);

  Result.Files = *std::move(All);
  for (const auto &[Name, Content] : Result.Files)
    Result.Summary.add_files(Name);
  std::string Size = fmt::format(
      ", on {} of {}", count(std::ranges::count(*Text, '\n'), "line", "lines"),
      Found.isMachineIR() ? "machine IR" : "IR");
  Result.Summary.set_description(fmt::format(
      "{}. The reproducer {}{}.", headline(Quoted.Finding),
      describeForm(Runner.Context, Found), Quoted.hasModule() ? Size : ""));
  return absl::OkStatus();
}

static absl::StatusOr<ReproResult> reproduceAsStored(Connection &Service,
                                                     const v1::Sighting &Seen,
                                                     const ReproTask &Task) {
  ReproContext Context(Seen, Task.Allowed);
  if (Task.Reduces && isFromTest(Context.Finding))
    return absl::InvalidArgumentError(
        "a miscompile found by a test cannot be reduced, because the test "
        "would also fail on a program that the reduction broke; leave out "
        "--reduce, or find it with --checks wrong-code");
  if (isFromEdit(Context.Finding))
    return absl::InvalidArgumentError("no pass made this change, so the files "
                                      "that were judged are its reproducer");
  if (isFromListener(Context.Finding))
    return absl::InvalidArgumentError(
        "LLVM's own tools cannot check for this kind of loss, so it has no "
        "reproducer; `passblame show " +
        Context.Finding.id() + "` prints what the pass did");
  if (!canBeShown(Context))
    return absl::UnknownError(Context.compiler() +
                              " alone cannot show this kind of finding");
  RETURN_IF_ERROR(checkConsent(Context));
  RETURN_IF_ERROR(findTools(Context, Task, Service));
  std::optional<Confinement> Limits;
  if (Task.ConfinesTools) {
    ASSIGN_OR_RETURN(Limits, confineTools(Context, Task));
  }

  ReproResult Result;
  v1::ReproSummary &Summary = Result.Summary;
  std::string LeftOut;
  if (!Context.Safe.LeftOut.empty()) {
    LeftOut = describeLeftOut(Context);
    Summary.add_notes(LeftOut);
  }
  CaseRunner Runner(std::move(Context), Service, std::move(Limits));
  RETURN_IF_ERROR(Runner.downloadSideFiles());
  absl::StatusOr<ReproCase> Found = fetchOrMake(Runner, Service, Task, Summary);
  if (!Found.ok())
    return absl::Status(
        Found.status().code(),
        join({std::string(Found.status().message()), LeftOut}, "\n"));
  RETURN_IF_ERROR(addFiles(Runner, *Found, Task, Result));
  v1::Reproducer &Spec = Found->Spec;
  Spec.set_finding_id(Seen.finding().id());
  if (!Task.StoresAs.empty()) {
    Spec.set_finding_id(Task.StoresAs);
    Spec.set_llvm_version(Seen.job().report().llvm_version());
  }
  // Storing a partial reduction would keep others from getting a full one.
  if (Spec.reduced() == Task.Reduces || !Runner.Context.hasModule())
    storeReproducer(Service, *Found, Summary);
  Spec.clear_shown();
  Spec.clear_llvm_version();
  *Summary.mutable_reproducer() = withCommands(Runner.Context, Spec);
  return Result;
}

/// Looks for the finding in the module that was kept with it, with the opt or
/// llc of --tools, or else of the toolchain that has the same major version.
static absl::StatusOr<v1::Sighting>
findInModule(Connection &Service, const v1::Sighting &Seen, ReproTask &Task) {
  const v1::Finding &Finding = Seen.finding();
  const v1::Report &Report = Seen.job().report();
  absl::StatusOr<v1::Toolchain> Llvm;
  if (!Task.Tools.empty())
    Llvm = Service.addOwnCompiler(Task.Tools);
  if (!Llvm.ok() || !std::ranges::count(Llvm->programs(), "opt")) {
    Task.Tools.clear();
    Llvm =
        Service.findToolchain(std::string(before(Report.llvm_version(), ".")));
  }
  if (!Llvm.ok())
    return absl::UnknownError(
        "name a folder that has the opt and llc of that LLVM with --tools");

  v1::Sighting Again = onKeptModule(Seen);
  v1::Request &Request = *Again.mutable_job()->mutable_request();
  Request.set_llvm(Llvm->name());
  ASSIGN_OR_RETURN(Connection::Trial Checked,
                   Service.tryOut(makeSafe(Request).Request, nullptr,
                                  /*ClampsLimits=*/true));
  *Again.mutable_job()->mutable_report() = Checked.Report;
  for (const v1::Finding &Each : Checked.Report.findings())
    if (Each.kind() == Finding.kind() &&
        Each.pass_label() == Finding.pass_label()) {
      *Again.mutable_finding() = Each;
      return Again;
    }
  return absl::UnknownError(
      fmt::format("LLVM {} does not show the finding", Llvm->version()));
}

void storeReproducer(Connection &Service, ReproCase &Found,
                     v1::ReproSummary &Summary) {
  clearWholeDiffs(*Found.Spec.mutable_shown());
  absl::Status Stored =
      Service.upload(*Found.Spec.mutable_input(), Found.Input);
  if (Stored.ok())
    Stored = Service.putReproducer(Found.Spec).status();
  if (absl::IsPermissionDenied(Stored) && !Summary.cached())
    Summary.add_notes(
        "it is not stored for others, because your token is read-only");
  else if (!Stored.ok() && !Summary.cached())
    Summary.add_notes("it could not be stored: " +
                      std::string(Stored.message()));
}

absl::StatusOr<ReproResult> reproduce(Connection &Service,
                                      const v1::Sighting &Seen,
                                      const ReproTask &Task) {
  if (isRegression(Seen.finding()))
    return reproduceRegression(Service, Seen, Task);
  const v1::Job &Job = Seen.job();
  if (!hasKeptModule(Job))
    return reproduceAsStored(Service, Seen, Task);

  // A source may need others, and only a module can be reduced.
  absl::StatusOr<ReproResult> Alone = reproduceAsStored(Service, Seen, Task);
  if (Alone.ok() && !Task.Reduces)
    return Alone;
  ReproTask OnModule = Task;
  OnModule.StoresAs = Seen.finding().id();
  absl::StatusOr<v1::Sighting> Again = findInModule(Service, Seen, OnModule);
  if (!Again.ok() && Alone.ok())
    return Alone;
  if (!Again.ok())
    return absl::UnknownError(fmt::format(
        "neither kind of reproducer can be made.\n"
        "From the source alone: {}\nFrom the module that the pass got: {}",
        std::string(Alone.status().message()),
        std::string(Again.status().message())));
  ASSIGN_OR_RETURN(ReproResult Result,
                   reproduceAsStored(Service, *Again, OnModule));
  Result.Summary.add_notes(fmt::format(
      "it runs the tools of LLVM {} on the module that {} gave the pass",
      Again->job().report().llvm_version(), Job.request().compiler()));
  return Result;
}

} // namespace passblame
