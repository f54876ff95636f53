#include "support/repro/Submitted.h"

#include "support/Findings.h"
#include "support/repro/Commands.h"
#include "support/repro/CompilerCommands.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <fmt/format.h>

namespace passblame {

namespace {

/// Writes the commands that take the module to the guilty stage.
class Preparer {
public:
  Preparer(const v1::Sighting &Seen, ReproContext &Context, ReproCase &Case)
      : Seen(Seen), Context(Context), Request(Context.request()), Case(Case) {}

  void run() {
    if (!Context.hasModule())
      return;
    if (!Request.thin_index().empty())
      importFunctions();
    makeTwin();
    if (!Context.compiler().empty()) {
      // Its debug info is stripped as text.
      if (Context.isVariance() && Steps.empty())
        Steps.push_back(
            "clang -cc1 -w -emit-llvm -disable-llvm-passes -x ir -triple " +
            shellQuote(Context.Report.target()) + " -o - -");
    } else if (!Context.isInOpt()) {
      if (Request.tool() != v1::TOOL_LLC)
        optimize();
      dropOtherFunctions();
    } else if (numberAsClang(Context)) {
      Steps.push_back(printWithOpt() + " -passes=declare-to-assign");
    }
    if (Steps.empty())
      return;
    Case.Preparation.push_back(fmt::format("cat {} |\n  {} >{}input{}", From,
                                           join(Steps, " |\n  "), Case.Prefix,
                                           Case.extension()));
  }

private:
  /// Text may leave out its target and its data layout, on which the alignments
  /// that opt prints depend.
  std::string printWithOpt() const {
    std::string Line = "opt -S -preserve-ll-uselistorder";
    if (!Context.Report.target().empty())
      Line += " " + shellQuote("-mtriple=" + Context.Report.target());
    for (const ToolOption &Option : readOptions(std::vector(
             Request.arguments().begin(), Request.arguments().end())))
      if (isAnyOf(Option.Name, {"data-layout", "target-abi"}) &&
          Context.compiler().empty())
        Line += " " + shellJoin(Option.Words);
    return Line;
  }

  /// Of the stock tools only clang runs a backend from its index, and can save
  /// the module that it has imported into.
  void importFunctions() {
    Case.Preparation.push_back(fmt::format(
        "(cd {} && clang -cc1 -w -O0 -emit-llvm-bc -save-temps=cwd {} -o "
        "backend)",
        LinkFolder,
        shellJoin({"-triple", Context.Report.target(),
                   "-fthinlto-index=" + Request.thin_index(), "-x", "ir",
                   Request.module().name()})));
    From = LinkFolder + std::string("backend.3.import.bc");
    Steps.push_back(printWithOpt());
  }

  void makeTwin() {
    v1::Twin Twin = Context.Finding.twin();
    if (Twin == v1::TWIN_BOTH && Context.isVariance())
      Twin = v1::TWIN_DEBUG;
    bool IsSynthetic = Context.Report.debug_info() == v1::DEBUG_INFO_DEBUGIFY;
    // Unless the request says so, only a module without any gets synthetic
    // info.
    bool MayHaveOwn =
        !IsSynthetic || Request.debug_info() == v1::DEBUG_INFO_DEBUGIFY;
    bool NeedsSynthetic = Twin == v1::TWIN_DEBUG && IsSynthetic;
    if (MayHaveOwn && (Twin == v1::TWIN_PLAIN || NeedsSynthetic))
      Steps.push_back(Case.isMachineIR() ? stripCommand(Context, Case)
                                         : printWithOpt() + " -strip-debug");
    if (NeedsSynthetic && Case.isMachineIR())
      Steps.push_back(toolWithFlags(Context, Case) + " -run-pass=mir-debugify");
    else if (NeedsSynthetic)
      debugify();
  }

  /// Debugify skips a definition that the linker may replace, as most are in
  /// C++. So their linkages wait in a file while it runs.
  void debugify() {
    Case.Preparation.push_back(fmt::format(R"sh(debugify() {{
  {0} >{1}
  sed -E 's/^define (linkonce|weak|available_externally)(_odr)? /define /' {1} |
    {0} -passes=debugify |
    awk 'NR == FNR {{ if (/^define /) linkage[++all] = $2; next }}
      /^define / && linkage[++at] ~ /^(linkonce|weak|available)/ {{ sub(/ /, " " linkage[at] " ") }}
      {{ print }}' {1} -
}})sh",
                                           printWithOpt(),
                                           Case.Prefix + "linkages.ll"));
    Steps.emplace_back("debugify");
  }

  void optimize() {
    v1::Sighting Earlier = Seen;
    Earlier.mutable_finding()->set_stage(v1::TOOL_OPT);
    Earlier.mutable_finding()->clear_kind();
    ReproContext InOpt(Earlier);
    Steps.push_back(toolCommand(InOpt, {InOpt.Whole}) +
                    " -S -preserve-ll-uselistorder");
  }

  /// llc stops at the first function that fails.
  void dropOtherFunctions() {
    const std::string &Function = Context.Finding.function();
    auto FailsElsewhere = [&](const v1::Finding &Other) {
      return Other.function() != Function && stopsCompiler(Other);
    };
    if (Function.empty() || Case.isMachineIR() ||
        std::ranges::none_of(Context.Report.findings(), FailsElsewhere))
      return;
    if (Steps.empty())
      Steps.push_back(printWithOpt());
    Steps.push_back(extractCommand(Function));
  }

  const v1::Sighting &Seen;
  ReproContext &Context;
  const v1::Request &Request;
  ReproCase &Case;
  /// Filters, in the order of a pipe.
  std::vector<std::string> Steps;
  /// The file that they start from.
  std::string From = shellQuote(Case.Source);
};

} // namespace

ReproCase submittedCase(const v1::Sighting &Seen, ReproContext &Context,
                        const std::string &Source, const std::string &Prefix) {
  ReproCase Case{.Spec = Context.Whole, .Prefix = Prefix, .Source = Source};
  const v1::Finding &Finding = Context.Finding;
  // A later pass may hide a break, and these two cannot verify after each.
  if (Finding.kind() == v1::FINDING_KIND_VERIFIER) {
    if (!Context.compiler().empty() && Finding.has_opt_bisect_limit()) {
      Case.Spec.set_bisect_limit(Finding.opt_bisect_limit());
    } else if (!Context.isInOpt() && Finding.has_instance()) {
      Case.Spec.clear_stop_before();
      Case.Spec.set_stop_after(
          fmt::format("{},{}", Finding.pass(), Finding.instance()));
      Case.Spec.set_ends_in_ir(true);
    }
  }
  Preparer(Seen, Context, Case).run();
  return Case;
}

bool hasKeptModule(const v1::Job &Job) {
  return Job.request().has_place() && !Job.request().keep_output() &&
         Job.report().has_output();
}

v1::Sighting onKeptModule(const v1::Sighting &Seen) {
  v1::Sighting Kept = Seen;
  v1::Finding &Finding = *Kept.mutable_finding();
  Finding.clear_compiler();
  Finding.clear_opt_bisect_limit();
  Finding.set_twin(v1::TWIN_AS_GIVEN);
  v1::Report &Report = *Kept.mutable_job()->mutable_report();
  Report.set_pipeline(Finding.pass());

  v1::Request &Request = *Kept.mutable_job()->mutable_request() = {};
  *Request.mutable_module() = Report.output();
  Request.mutable_module()->set_name("input.ll");
  Request.set_tool(Finding.stage());
  Request.add_arguments(
      Finding.stage() == v1::TOOL_OPT ? "-passes=" + Finding.pass() : "-O3");
  Request.set_timeout_seconds(Seen.job().request().timeout_seconds());
  Request.set_memory_limit_mib(Seen.job().request().memory_limit_mib());
  return Kept;
}

} // namespace passblame
