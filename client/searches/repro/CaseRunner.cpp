#include "client/searches/repro/CaseRunner.h"

#include "client/base/Files.h"
#include "client/cli/Console.h"
#include "client/searches/repro/Script.h"
#include "pipelines/blame/Symptom.h"
#include "support/Findings.h"
#include "support/repro/Commands.h"

#include <cmath>
#include <fmt/format.h>

namespace passblame {

absl::Status Workshop::prepare() {
  for (const v1::File &File : Given.SideFiles) {
    ASSIGN_OR_RETURN(SideFiles[File.name()], To.download(File));
  }
  return absl::OkStatus();
}

/// The twin whose executions the finding counts.
static v1::Twin twinOf(const Setting &Given) {
  if (Given.Finding.twin() != v1::TWIN_BOTH)
    return Given.Finding.twin();
  return Given.isVariance() ||
                 Given.Report.debug_info() == v1::DEBUG_INFO_ORIGINAL
             ? v1::TWIN_DEBUG
             : v1::TWIN_PLAIN;
}

absl::StatusOr<Case> Workshop::wholeCase() {
  Case Whole{Given.Whole};
  v1::Request Request = Given.request();
  Request.mutable_inquiry()->set_twin(twinOf(Given));
  Request.set_keep_output(true);
  if (Whole.isMachineIR()) {
    Request.mutable_arguments()->Assign(Given.Flags.begin(), Given.Flags.end());
    for (const char *Word : {"-x=mir", "-run-pass=none"})
      Request.add_arguments(Word);
  } else if (Request.codegen() && !Given.isInOpt()) {
    Request.set_codegen(false);
    for (const char *Word : {"-S", "-preserve-ll-uselistorder"})
      Request.add_arguments(Word);
  } else {
    Request.mutable_inquiry()->set_module_before(1);
  }
  ASSIGN_OR_RETURN(Connection::Trial Twin,
                   To.tryOut(Request, nullptr, /*CutsLimits=*/true));
  RETURN_IF_ERROR(statusOf(Twin.Report));
  Whole.setInput(std::move(Twin.Output), Whole.isMachineIR());
  return Whole;
}

absl::StatusOr<std::optional<Case>> Workshop::untouchedCase() {
  bool IsOwn = Given.Report.debug_info() == v1::DEBUG_INFO_ORIGINAL;
  if (twinOf(Given) == (IsOwn ? v1::TWIN_PLAIN : v1::TWIN_DEBUG) ||
      Given.request().tool() != Given.Finding.stage() ||
      !Given.request().thin_index().empty())
    return std::nullopt;
  Case Untouched{Given.Whole};
  ASSIGN_OR_RETURN(std::string Content, To.download(Given.request().module()));
  Untouched.setInput(std::move(Content), Untouched.isMachineIR());
  return Untouched;
}

v1::Request Workshop::requestFor(const Case &Tried) const {
  v1::Request Request;
  Request.mutable_module()->set_name(Tried.inputName());
  Request.set_tool(Given.Finding.stage());
  Request.set_llvm(Given.request().llvm());
  Request.set_timeout_seconds(Given.request().timeout_seconds());
  Request.set_memory_limit_mib(Given.request().memory_limit_mib());
  Request.set_exhaustive(Given.request().exhaustive());
  if (Given.request().has_tuning())
    *Request.mutable_tuning() = Given.request().tuning();
  *Request.mutable_plugins() = Given.request().plugins();
  Request.mutable_side_files()->Assign(Given.SideFiles.begin(),
                                       Given.SideFiles.end());
  for (const auto &Words : {Given.Flags, Tried.passOptions()})
    Request.mutable_arguments()->Add(Words.begin(), Words.end());

  bool ComparesRuns = Given.isVariance() ||
                      Given.Finding.kind() == v1::FINDING_KIND_NONDETERMINISM;
  Request.add_checks(ComparesRuns ? v1::CHECK_DEBUG_VARIANCE
                                  : v1::CHECK_VERIFY);
  if (Given.isVariance())
    Request.set_debug_info(v1::DEBUG_INFO_ORIGINAL);
  return Request;
}

absl::StatusOr<Connection::Trial> Workshop::ask(const Case &Tried,
                                                const v1::Inquiry &Asked) {
  v1::Request Request = requestFor(Tried);
  *Request.mutable_inquiry() = Asked;
  // A compiler has the passes of plugins in other places than opt.
  if (Given.request().has_origin() && Given.isInOpt())
    Request.mutable_origin();
  return To.tryOut(Request, &Tried.Input, /*CutsLimits=*/true);
}

absl::StatusOr<std::optional<v1::Finding>>
Workshop::findAgain(const Case &Tried, bool InDetail) {
  v1::Request Request = requestFor(Tried);
  Request.set_hasty(InDetail ? hitsLimit(Given.Finding)
                             : Given.Finding.kind() !=
                                   v1::FINDING_KIND_NONDETERMINISM);
  // Each hang costs the whole limit, and a small module needs little time.
  constexpr double BytesPerSecond = 20'000, MinSeconds = 0.25;
  Request.set_timeout_seconds(std::min(
      Request.timeout_seconds(),
      std::max(static_cast<double>(Tried.Input.size()) / BytesPerSecond,
               Given.Finding.kind() == v1::FINDING_KIND_HANG ? MinSeconds
                                                             : 10)));
  ASSIGN_OR_RETURN(Connection::Trial Checked,
                   To.tryOut(Request, &Tried.Input, /*CutsLimits=*/true));
  std::optional<v1::Finding> Best;
  for (const v1::Finding &Finding : Checked.Report.findings())
    if (isSameBug(Symptom(Finding), Symptom(Given.Finding),
                  Across::Reduction) &&
        (!Best || Finding.function() == Given.Finding.function()))
      Best = Finding;
  return Best;
}

Process Workshop::start(const std::string &Command, const Scratch &In,
                        int Channel) const {
  // Nobody reads the symbols of a stack dump.
  return Process(
      fmt::format("export LLVM_BIN={} LLVM_DISABLE_SYMBOLIZATION=1 "
                  "TMPDIR=\"$PWD\"; PATH=$LLVM_BIN:$PATH; ulimit -c 0; {}",
                  shellQuote(Given.Tools), Command),
      {In.path(), Limits ? &*Limits : nullptr, Channel});
}

bool Workshop::succeeds(const std::string &Command, const Scratch &In,
                        const Files &With) {
  for (const auto &[Name, Content] : With)
    if (absl::Status Written = writeContent(In.path() / Name, Content);
        !Written.ok()) {
      LastLog = std::string(Written.message());
      return false;
    }
  // Any of them may hang.
  Process Running =
      start(fmt::format("ulimit -t {}; {}",
                        std::ceil(2 * Given.request().timeout_seconds()) + 5,
                        Command),
            In);
  std::optional<int> Status;
  while (!(Status = Running.status(100)))
    Progress.show("trying it with the stock tools");
  if (*Status != 0)
    LastLog = Running.log();
  return *Status == 0;
}

std::optional<std::string> Workshop::filter(const std::string &Command,
                                            const Case &Tried) {
  Scratch In;
  Files With = SideFiles;
  With["in"] = Tried.Input;
  if (!succeeds("(" + Command + ") <in >out", In, With))
    return std::nullopt;
  std::string Output = readContent(In.path() / "out").value_or("");
  return Output.empty() ? std::nullopt : std::optional(Output);
}

std::optional<Workshop::Files> Workshop::filesOf(const Case &Tried) {
  Files All = SideFiles;
  All[Tried.inputName()] = Tried.Input;
  All["repro.sh"] = script(Given, Tried);
  if (Given.isVariance()) {
    std::optional<std::string> Plain =
        filter(stripCommand(Given, Tried), Tried);
    if (!Plain)
      return std::nullopt;
    All[Tried.plainName()] = *Plain;
  }
  return All;
}

bool Workshop::replays(const Case &Tried) {
  std::optional<Files> All = filesOf(Tried);
  return All && succeeds("sh repro.sh", Scratch(), *All);
}

} // namespace passblame
