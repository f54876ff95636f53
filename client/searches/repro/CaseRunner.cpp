#include "client/searches/repro/CaseRunner.h"

#include "client/base/Files.h"
#include "pipelines/blame/Symptom.h"
#include "support/Findings.h"
#include "support/repro/Commands.h"
#include "support/repro/CompilerCommands.h"
#include "support/repro/Script.h"

#include <cmath>
#include <fmt/format.h>

namespace passblame {

absl::Status CaseRunner::downloadSideFiles() {
  std::string Folder = Context.compiler() == "ld.lld" ? LinkFolder : "";
  for (const v1::File &File : Context.SideFiles) {
    ASSIGN_OR_RETURN(SideFiles[Folder + File.name()], Service.download(File));
  }
  return absl::OkStatus();
}

absl::StatusOr<ReproCase> CaseRunner::wholeCase() {
  ReproCase Whole{Context.Whole};
  if (!Context.hasModule()) {
    ASSIGN_OR_RETURN(Whole.Input, Service.download(Context.request().module()));
    Whole.Spec.mutable_input()->set_name(
        Context.compiler() == "rustc" ? "input.rs" : "input.f90");
    return Whole;
  }
  v1::Request Request = Context.request();
  Request.mutable_inquiry()->set_twin(twinOf(Context.Finding, Context.Report));
  Request.set_keep_output(true);
  if (Whole.isMachineIR()) {
    Request.mutable_arguments()->Assign(Context.Flags.begin(),
                                        Context.Flags.end());
    for (const char *Word : {"-x=mir", "-run-pass=none"})
      Request.add_arguments(Word);
  } else if (Request.codegen() && !Context.isInOpt() &&
             Context.compiler().empty()) {
    Request.set_codegen(false);
    for (const char *Word : {"-S", "-preserve-ll-uselistorder"})
      Request.add_arguments(Word);
  } else {
    Request.mutable_inquiry()->set_module_before(1);
  }
  ASSIGN_OR_RETURN(Connection::Trial Twin,
                   Service.tryOut(Request, nullptr, /*ClampsLimits=*/true));
  RETURN_IF_ERROR(statusOf(Twin.Report));
  Whole.setInput(std::move(Twin.Output), Whole.isMachineIR());
  return Whole;
}

absl::StatusOr<std::optional<ReproCase>> CaseRunner::originalCase() {
  bool IsOwn = Context.Report.debug_info() == v1::DEBUG_INFO_ORIGINAL;
  v1::Twin Edited = IsOwn ? v1::TWIN_PLAIN : v1::TWIN_DEBUG;
  if (twinOf(Context.Finding, Context.Report) == Edited ||
      !Context.hasModule() ||
      (Context.request().tool() != Context.Finding.stage() &&
       Context.compiler().empty()) ||
      !Context.request().thin_index().empty())
    return std::nullopt;
  ReproCase Untouched{Context.Whole};
  ASSIGN_OR_RETURN(std::string Content,
                   Service.download(Context.request().module()));
  Untouched.setInput(std::move(Content), Untouched.isMachineIR());
  return Untouched;
}

absl::StatusOr<Connection::Trial> CaseRunner::ask(const ReproCase &Case,
                                                  const v1::Inquiry &Inquiry) {
  v1::Request Request = requestFor(Context, Case);
  *Request.mutable_inquiry() = Inquiry;
  // An origin tells the worker to place the passes of plugins as clang does.
  if (Context.request().has_origin() && Context.isInOpt())
    Request.mutable_origin();
  return Service.tryOut(Request, &Case.Input, /*ClampsLimits=*/true);
}

absl::StatusOr<v1::Report> CaseRunner::listPasses(const ReproCase &Case) {
  v1::Inquiry Inquiry;
  Inquiry.set_list_passes(true);
  ASSIGN_OR_RETURN(Connection::Trial Listed, ask(Case, Inquiry));
  return Listed.Report;
}

absl::StatusOr<v1::Report> CaseRunner::check(const ReproCase &Case,
                                             const std::string &Llvm,
                                             bool InDetail) {
  v1::Request Request = requestFor(Context, Case);
  Request.set_llvm(Llvm);
  Request.set_hasty(InDetail ? hitsLimit(Context.Finding)
                             : Context.Finding.kind() !=
                                   v1::FINDING_KIND_NONDETERMINISM);
  // Each hang costs the whole limit, and a small module needs little time.
  constexpr double BytesPerSecond = 20'000;
  double MinSeconds =
      Context.Finding.kind() == v1::FINDING_KIND_HANG ? 0.25 : 10;
  double Seconds = std::max(
      static_cast<double>(Case.Input.size()) / BytesPerSecond, MinSeconds);
  Request.set_timeout_seconds(std::min(Request.timeout_seconds(), Seconds));
  ASSIGN_OR_RETURN(Connection::Trial Checked,
                   Service.tryOut(Request, &Case.Input, /*ClampsLimits=*/true));
  return Checked.Report;
}

absl::StatusOr<std::optional<v1::Finding>>
CaseRunner::findWithWorker(const ReproCase &Case, bool InDetail) {
  if (FindsInstead)
    return FindsInstead(Case);
  if (!Context.hasModule())
    return std::nullopt;
  ASSIGN_OR_RETURN(v1::Report Checked,
                   check(Case, Context.request().llvm(), InDetail));
  // A wrong value makes a better report than poison, which no run shows.
  auto IsPoison = [](const v1::Finding &Each) {
    const v1::Counterexample &Shown = Each.counterexample();
    return Shown.difference() == v1::DIFFERENCE_UNDEFINED_BEHAVIOR ||
           Shown.after() == "poison";
  };
  std::optional<v1::Finding> Best;
  for (const v1::Finding &Finding : Checked.findings())
    if ((!IsPoison(Finding) || IsPoison(Context.Finding)) &&
        isSameBug(Symptom(Finding), Symptom(Context.Finding),
                  Across::Reduction) &&
        (!Best || Finding.function() == Context.Finding.function()))
      Best = Finding;
  return Best;
}

Process CaseRunner::start(const std::string &Command, const Scratch &In,
                          int Channel) const {
  // Nobody reads the symbols of a stack dump.
  return Process(
      fmt::format("export LLVM_BIN={} LLVM_DISABLE_SYMBOLIZATION=1 "
                  "TMPDIR=\"$PWD\"; PATH=$LLVM_BIN:$PATH; ulimit -c 0; {}",
                  shellQuote(Context.Tools), Command),
      {In.path(), Limits ? &*Limits : nullptr, Channel});
}

bool CaseRunner::succeeds(const std::string &Command, const Scratch &In,
                          const Files &With) {
  for (const auto &[Name, Content] : With) {
    std::error_code Ignored;
    std::filesystem::create_directories((In.path() / Name).parent_path(),
                                        Ignored);
    if (absl::Status Written = writeContent(In.path() / Name, Content);
        !Written.ok()) {
      LastLog = std::string(Written.message());
      return false;
    }
  }
  // Any stock tool may hang.
  Process Running =
      start(fmt::format("ulimit -t {}; {}",
                        std::ceil(2 * Context.request().timeout_seconds()) + 5,
                        Command),
            In);
  std::optional<int> Status;
  while (!(Status = Running.status(100)))
    Progress.show("trying it with the stock tools");
  if (*Status != 0)
    LastLog = Running.log();
  return *Status == 0;
}

std::optional<std::string> CaseRunner::pipeThrough(const std::string &Command,
                                                   const ReproCase &Case) {
  Scratch In;
  Files With = SideFiles;
  With["in"] = Case.Input;
  if (!succeeds("(" + Command + ") <in >out", In, With))
    return std::nullopt;
  std::string Output = readContent(In.path() / "out").value_or("");
  return Output.empty() ? std::nullopt : std::optional(Output);
}

std::optional<CaseRunner::Files> CaseRunner::filesOf(const ReproCase &Case) {
  Files All = SideFiles;
  if (Context.compiler() != "ld.lld")
    All[Case.inputName()] = Case.Input;
  All["repro.sh"] = script(Context, Case);
  if (Context.isVariance()) {
    std::optional<std::string> Plain =
        pipeThrough(stripCommand(Context, Case), Case);
    if (!Plain)
      return std::nullopt;
    All[Case.plainName()] = *Plain;
  }
  return All;
}

bool CaseRunner::stockToolsShow(const ReproCase &Case) {
  std::optional<Files> All = filesOf(Case);
  if (!All || !succeeds("sh repro.sh", Scratch(), *All))
    return false;
  if (!Context.Finding.has_counterexample() || !Context.hasModule())
    return true;
  return findWithWorker(Case).value_or(std::nullopt).has_value();
}

} // namespace passblame
