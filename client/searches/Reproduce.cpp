#include "client/searches/Reproduce.h"

#include "client/searches/Reduce.h"
#include "client/searches/repro/BugReport.h"
#include "client/searches/repro/Narrow.h"
#include "pipelines/blame/Symptom.h"
#include "support/repro/Commands.h"
#include "support/text/Phrases.h"

#include <fmt/format.h>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

static absl::StatusOr<std::string> findTools(Connection &Service,
                                             const ReproContext &Context,
                                             const ReproTask &Task) {
  std::string Folder = Task.Tools;
  if (Folder.empty()) {
    ASSIGN_OR_RETURN(v1::Toolchain Own,
                     Service.findToolchain(Context.request().llvm()));
    Folder = Own.bin_dir();
  }

  std::vector<std::string> Needed{"opt"};
  if (!Context.isInOpt())
    Needed.emplace_back("llc");
  if (Task.Reduces)
    Needed.emplace_back("llvm-reduce");
  for (const std::string &Tool : Needed)
    if (access((fs::path(Folder) / Tool).c_str(), X_OK) != 0)
      return absl::UnavailableError(
          fmt::format("there is no {} in {}; install that of LLVM {}, or name "
                      "its folder with --tools",
                      Tool, Folder, Context.Report.llvm_version()));
  return fs::absolute(Folder);
}

static absl::StatusOr<Confinement> confine(const ReproContext &Context) {
  std::vector<std::string> Programs(Context.request().plugins().begin(),
                                    Context.request().plugins().end());
  for (const char *Tool :
       {"opt", "llc", "llvm-reduce", "llvm-extract", "llvm-objdump"})
    Programs.push_back(fs::path(Context.Tools) / Tool);
  Programs.push_back(reduceTestProgram());
  try {
    return confinementFor(Programs);
  } catch (const std::system_error &Failure) {
    return absl::UnavailableError(fmt::format(
        "cannot confine the stock tools ({}), which takes Linux 5.13 with "
        "Landlock; --no-sandbox runs them unconfined, for a finding that you "
        "trust",
        Failure.what()));
  }
}

/// Anybody may have stored the finding, so the user has to name each plugin and
/// each unsafe option that it needs.
static absl::Status checkConsent(const ReproContext &Context) {
  if (!Context.Safe.MissingPlugins.empty())
    return absl::InvalidArgumentError(fmt::format(
        "the finding needs the plugin {}, and repro loads only what "
        "you name; add --load-pass-plugin with the path of your copy",
        oneLine(Context.Safe.MissingPlugins[0])));
  if (std::optional<ToolOption> Option = Context.findUnsafe({Context.Whole}))
    return absl::InvalidArgumentError(fmt::format(
        "the finding has a pass that could run or write something, in {}; "
        "if you trust it, add --keep-option {}",
        shortened(Option->Words[0], 200), Option->Name));
  return absl::OkStatus();
}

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
  if (Runner.Context.findUnsafe(Found) || !Runner.stockToolsShow(Found))
    return std::nullopt;
  return Found;
}

static absl::Status store(Connection &Service, ReproCase &Found,
                          const ReproContext &Context) {
  Found.Spec.set_finding_id(Context.Finding.id());
  RETURN_IF_ERROR(Service.upload(*Found.Spec.mutable_input(), Found.Input));
  return Service.putReproducer(Found.Spec).status();
}

static absl::StatusOr<ReproCase> fetchOrMake(CaseRunner &Runner,
                                             Connection &Service,
                                             const ReproTask &Task,
                                             v1::ReproSummary &Summary) {
  if (!Task.NoCache) {
    ASSIGN_OR_RETURN(std::optional<ReproCase> Stored,
                     fetchStored(Runner, Service, Task.Reduces));
    Summary.set_cached(Stored.has_value());
    if (Stored)
      return *Stored;
  }
  ASSIGN_OR_RETURN(ReproCase Whole, Runner.wholeCase());
  ASSIGN_OR_RETURN(ReproCase Found, isolate(Runner, Whole));
  if (Task.Reduces) {
    ASSIGN_OR_RETURN(Found,
                     reduce(Runner, Whole, Found, Task.BudgetSeconds, Summary));
  }
  // Storing a partial reduction would keep others from getting a full one.
  if (Found.Spec.reduced() == Task.Reduces)
    if (absl::Status Stored = store(Service, Found, Runner.Context);
        !Stored.ok())
      Summary.add_notes("it could not be stored: " +
                        std::string(Stored.message()));
  return Found;
}

/// Returns the finding as \p Found shows it. That case has other passes than
/// the request, and after a reduction another module.
static absl::StatusOr<v1::Finding>
findingOf(CaseRunner &Runner, const ReproCase &Found, bool MayHaveShrunk) {
  v1::Finding Shown = Runner.Context.Finding;
  if (Shown.kind() == v1::FINDING_KIND_MISCOMPILE) {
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
    Shown.clear_stack();
    Shown.clear_diff();
    Shown.clear_output_diff();
    Shown.set_message(Symptom(Runner.Context.Finding).Summary);
  }
  return Shown;
}

static absl::Status addFiles(CaseRunner &Runner, const ReproCase &Found,
                             const ReproTask &Task, ReproResult &Result) {
  ReproContext Quoted = Runner.Context;
  ASSIGN_OR_RETURN(Quoted.Finding, findingOf(Runner, Found, Task.Reduces));
  std::optional<CaseRunner::Files> All = Runner.filesOf(Found);
  std::optional<std::string> Text =
      Found.extension() == ".bc"
          ? Runner.pipeThrough("opt -S -preserve-ll-uselistorder", Found)
          : Found.Input;
  if (!All || !Text)
    return absl::UnknownError("a stock tool failed: " + Runner.lastLog());
  (*All)["report.md"] = bugReport(Quoted, Found);
  (*All)[Found.isMachineIR() ? "test.mir" : "test.ll"] =
      litTest(Quoted, Found, *Text);

  Result.Files = *std::move(All);
  for (const auto &[Name, Content] : Result.Files)
    Result.Summary.add_files(Name);
  Result.Summary.set_description(
      fmt::format("{}. The reproducer {}, on {} of {}.",
                  headline(Quoted.Finding), describeForm(Runner.Context, Found),
                  count(std::ranges::count(*Text, '\n'), "line", "lines"),
                  Found.isMachineIR() ? "machine IR" : "IR"));
  return absl::OkStatus();
}

absl::StatusOr<ReproResult> reproduce(Connection &Service,
                                      const v1::Sighting &Seen,
                                      const ReproTask &Task) {
  ReproContext Context(Seen, Task.Allowed);
  if (Task.Reduces && Context.Finding.kind() == v1::FINDING_KIND_MISCOMPILE)
    return absl::InvalidArgumentError(
        "a miscompile cannot be reduced, as any test also fails on a program "
        "that reduction has broken; leave out --reduce");
  if (isFromListener(Context.Finding))
    return absl::InvalidArgumentError(
        "the stock tools have no such check for a loss, so it has no "
        "reproducer; `passblame show " +
        Context.Finding.id() + "` prints what the pass did");
  RETURN_IF_ERROR(checkConsent(Context));
  ASSIGN_OR_RETURN(Context.Tools, findTools(Service, Context, Task));
  std::optional<Confinement> Limits;
  if (Task.ConfinesTools) {
    ASSIGN_OR_RETURN(Limits, confine(Context));
  }

  ReproResult Result;
  v1::ReproSummary &Summary = Result.Summary;
  std::string LeftOut;
  if (!Context.Safe.LeftOut.empty()) {
    LeftOut = fmt::format("{} could run, load or write something, and is left "
                          "out; --keep-option NAME keeps an option",
                          shortened(join(Context.Safe.LeftOut), 400));
    Summary.add_notes(LeftOut);
  }
  CaseRunner Runner(std::move(Context), Service, std::move(Limits));
  RETURN_IF_ERROR(Runner.downloadSideFiles());
  absl::StatusOr<ReproCase> Found = fetchOrMake(Runner, Service, Task, Summary);
  if (!Found.ok())
    return absl::Status(
        Found.status().code(),
        join({std::string(Found.status().message()), LeftOut}, "\n"));
  *Summary.mutable_reproducer() = withCommands(Runner.Context, Found->Spec);
  RETURN_IF_ERROR(addFiles(Runner, *Found, Task, Result));
  return Result;
}

} // namespace passblame
