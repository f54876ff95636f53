// The views of one finding and of one job.

#include "server/web/DiffView.h"
#include "server/web/PlotView.h"
#include "server/web/Views.h"
#include "support/text/EnumNames.h"
#include "support/text/Phrases.h"

#include <filesystem>
#include <fmt/format.h>

namespace passblame::web {

static Value fileView(const v1::File &File) {
  std::string Name = std::filesystem::path(File.name()).filename();
  return object(
      {{"name", Name},
       {"path", "/files/" + urlEncode(File.sha256()) + "/" + urlEncode(Name)},
       {"size", File.size() < 10'000
                    ? count(File.size(), "byte", "bytes")
                    : fmt::format("{} KiB", File.size() >> 10)}});
}

/// Returns the job's request, with the file name under which a browser saves
/// the module. That name cannot clash with a reproducer or with a source file.
static v1::Request withDownloadName(const v1::Job &Job,
                                    const v1::Request &Safe) {
  v1::Request Request = Safe;
  std::filesystem::path Name = Request.module().name() == "<stdin>"
                                   ? "stdin.ll"
                                   : Request.module().name();
  if (Request.has_origin())
    Name.replace_extension(".bc");
  Request.mutable_module()->set_name(Job.id().substr(0, 6) + "-" +
                                     Name.filename().string());
  Request.clear_side_files();
  for (const v1::File &File : Safe.side_files())
    if (File.name() != Request.origin().output())
      *Request.add_side_files() = File;
  Request.clear_origin();
  return Request;
}

/// Returns a command of opt or llc that shows the finding. It is empty if that
/// takes changed debug info, a comparison, or a check that only passblame has.
static std::string stockCommand(v1::Request Request,
                                const v1::Finding &Finding) {
  bool IsInOpt = Finding.stage() == v1::TOOL_OPT;
  if (Finding.twin() == v1::TWIN_PLAIN || Finding.twin() == v1::TWIN_DEBUG ||
      !Request.thin_index().empty())
    return "";
  const char *Flag = "";
  switch (Finding.kind()) {
  case v1::FINDING_KIND_VERIFIER:
    // llc does not verify between its IR passes.
    if (!IsInOpt)
      return "";
    Flag = " -verify-each";
    break;
  case v1::FINDING_KIND_MACHINE_VERIFIER:
    Flag = " -verify-machineinstrs";
    break;
  case v1::FINDING_KIND_CRASH:
  case v1::FINDING_KIND_HANG:
  case v1::FINDING_KIND_OUT_OF_MEMORY:
    break;
  default:
    return "";
  }
  if (IsInOpt) {
    Request.clear_codegen();
    Request.clear_codegen_level();
  }
  return commandLine(Request) + Flag +
         (IsInOpt ? " -disable-output" : " -o /dev/null");
}

static std::string checkCommand(v1::Request Request,
                                const v1::Finding &Finding) {
  std::vector<std::string> Words{"passblame", "check", "--llvm",
                                 Request.llvm()},
      Checks;
  for (int Check : Request.checks())
    Checks.push_back(spell(static_cast<v1::Check>(Check)));
  Words.insert(Words.end(), {"--checks", join(Checks, ",")});
  for (const std::string &Kind : Request.metadata())
    Words.insert(Words.end(), {"--metadata", Kind});
  if (Request.debug_info() && Request.debug_info() != v1::DEBUG_INFO_AUTO)
    Words.insert(Words.end(), {"--debug-info", spell(Request.debug_info())});
  if (Request.exhaustive())
    Words.emplace_back("--exhaustive");
  if (hitsLimit(Finding))
    Words.insert(Words.end(),
                 {"--timeout", fmt::to_string(Request.timeout_seconds()),
                  "--memory-limit",
                  fmt::to_string(Request.memory_limit_mib())});
  if (Request.codegen() && !Request.has_origin())
    Words.emplace_back("--codegen");
  Request.clear_codegen();
  Request.clear_codegen_level();
  return shellJoin(Words) + " -- " + commandLine(Request);
}

static const char *describeTwins(bool WereApart, bool AreApart, bool IsGuilty) {
  if (WereApart == AreApart)
    return "";
  if (WereApart)
    return "twins meet";
  return IsGuilty ? "twins part for good" : "twins part";
}

static Value historyView(const v1::Finding &Finding) {
  constexpr uint32_t MaxTicks = 12;
  Value Steps;
  bool WereApart = false;
  const auto &All = Finding.history().steps();
  for (const v1::History::Step &Step : All) {
    bool IsGuilty = &Step == &*All.rbegin();
    Steps.push_back(object(
        {{"name", Step.pass()},
         {"execution", Step.execution()},
         {"quiet",
          Step.quiet_before()
              ? count(Step.quiet_before(), "pass changes", "passes change") +
                    " nothing"
              : ""},
         {"ticks", std::string(std::min(Step.quiet_before(), MaxTicks), '.')},
         {"changed", Step.changed()},
         {"guilty", IsGuilty},
         {"were-apart", WereApart},
         {"apart", Step.twins_apart()},
         {"turn", describeTwins(WereApart, Step.twins_apart(), IsGuilty)}}));
    WereApart = Step.twins_apart();
  }
  return Steps;
}

static Value diffView(const std::string &Unified, v1::FindingKind Kind,
                      const char *Where) {
  auto View = [&](const char *Caption, const char *Left, const char *Right) {
    return object({{"caption", Caption},
                   {"left", Left},
                   {"right", Right},
                   {"rows", sideBySide(Unified)}});
  };
  if (Kind == v1::FINDING_KIND_DEBUG_VARIANCE)
    return View(Where, "Without debug info", "With debug info");
  if (Kind == v1::FINDING_KIND_NONDETERMINISM)
    return View(Where, "In one run", "In another");
  if (Kind == v1::FINDING_KIND_REGRESSION)
    return View("After the pass, from the same input", "A", "B");
  return View("What the pass did", "Before", "After");
}

static Value diffs(const v1::Finding &Finding) {
  Value All;
  if (!Finding.diff().empty())
    All.push_back(diffView(Finding.diff(), Finding.kind(), "After the pass"));
  if (!Finding.output_diff().empty())
    All.push_back(diffView(Finding.output_diff(), Finding.kind(),
                           "In the final assembly"));
  return All;
}

Value findingView(const v1::Sighting &Seen, const SafeRequest &Safe) {
  constexpr size_t MaxHeading = 80;
  const v1::Finding &Finding = Seen.finding();
  const v1::Job &Job = Seen.job();
  const v1::Report &Report = Job.report();
  const std::string &Function = functionName(Finding);
  v1::Request Saved = withDownloadName(Job, Safe.Request);
  bool HasRequest = Saved.tool(), IsMiscompile = isFromTest(Finding);
  const v1::Request &ToCheck =
      Job.request().has_origin() ? Safe.Request : Saved;
  uint32_t Omitted = Finding.history().omitted();
  return object(
      {{"id", Finding.id()},
       {"pass", linkView(passName(Finding))},
       {"offence", describeFault(Finding)},
       {"function", shortened(Function, MaxHeading)},
       {"in-full", Function.size() > MaxHeading ? Function : ""},
       {"mangled", Function == Finding.function() ? "" : Finding.function()},
       {"place", describePosition(Finding)},
       {"module", Job.request().module().name()},
       {"setting", join({describeSetup(Report), twinName(Finding, Report)})},
       {"version", Report.llvm_version()},
       {"message", Finding.message()},
       {"stack", list(Finding.stack())},
       {"has-stack", !Finding.stack().empty()},
       {"steps", historyView(Finding)},
       {"has-steps", Finding.has_history()},
       {"is-variance", Finding.kind() == v1::FINDING_KIND_DEBUG_VARIANCE},
       {"omitted",
        Omitted ? count(Omitted, "earlier pass", "earlier passes") : ""},
       {"diffs", diffs(Finding)},
       {"plot", plotView(Finding.regression())},
       {"losses", Finding.losses()
                      ? count(Finding.losses(), "such loss", "such losses")
                      : ""},
       {"affected", list(Finding.affected_functions(),
                         [&](const std::string &Name) {
                           return demangled(Finding, Name);
                         })},
       {"has-affected", !Finding.affected_functions().empty()},
       {"notes", list(Report.notes())},
       {"command", HasRequest ? commandLine(Safe.Request) : ""},
       {"left-out", describeLeftOut(Safe)},
       {"stock", stockCommand(Saved, Finding)},
       {"check", IsMiscompile || isFromEdit(Finding) || isRegression(Finding)
                     ? ""
                     : checkCommand(ToCheck, Finding)},
       {"has-origin", Job.request().has_origin()},
       {"has-repro", hasReproducer(Finding)},
       {"reduces", canBeReduced(Finding)},
       {"input", fileView(Saved.module())},
       {"side-files", list(Saved.side_files(), fileView)},
       {"group", Finding.group()},
       {"job", Job.id()},
       {"time", formatTime(Job.created_at())}});
}

Value reproducerView(const v1::Reproducer &Stored) {
  return object({{"reduced", Stored.reduced()},
                 {"file", fileView(Stored.input())},
                 {"commands", Stored.commands()}});
}

Value jobView(const v1::Job &Job) {
  const v1::Report &Report = Job.report();
  SafeRequest Safe = makeSafe(Job.request());
  bool IsClean = Report.verdict() == v1::VERDICT_CLEAN;
  return object(
      {{"id", Job.id()},
       {"module", Job.request().module().name()},
       {"outcome", outcome(Job)},
       {"time", formatTime(Job.created_at())},
       {"setting", Report.llvm_version().empty() ? "" : describeSetup(Report)},
       {"coverage", IsClean ? coverage(Report) : ""},
       {"error", Report.error()},
       {"notes", list(Report.notes())},
       {"command", commandLine(Safe.Request)},
       {"left-out", describeLeftOut(Safe)},
       {"input", fileView(withDownloadName(Job, Safe.Request).module())},
       {"has-findings", !Report.findings().empty()},
       {"findings", list(Report.findings(), [&](const v1::Finding &Finding) {
          return findingRow(Finding, Job);
        })}});
}

} // namespace passblame::web
