#include "support/repro/Commands.h"

#include "support/repro/CompilerCommands.h"
#include "support/text/Phrases.h"

#include <absl/strings/str_replace.h>
#include <cmath>
#include <fmt/format.h>
#include <re2/re2.h>

namespace passblame {

std::string toolWithFlags(const ReproContext &Context, const ReproCase &Case) {
  if (!Context.compiler().empty())
    return compilerWithFlags(Context);
  std::string Line = Context.isInOpt() ? "opt" : "llc";
  for (const std::string &Option :
       Context.pluginWords(Context.isInOpt() ? "-load-pass-plugin=" : "-load="))
    Line += " " + Option;
  for (const std::string &Flag : Context.Flags) {
    // A single pass has no extension points.
    bool IsIdle = Case.Spec.form() == v1::Reproducer::FORM_ALONE &&
                  Flag.starts_with("-passes-ep-") &&
                  Flag.find('=') != std::string::npos;
    if (!IsIdle)
      Line += " " + shellQuote(Flag);
  }
  return Case.isMachineIR() ? Line + " -x mir" : Line;
}

std::string toolCommand(const ReproContext &Context, const ReproCase &Case) {
  std::string Line = toolWithFlags(Context, Case);
  for (const std::string &Option : Case.passOptions())
    Line += " " + shellQuote(Option);
  return Line;
}

std::string stripCommand(const ReproContext &Context, const ReproCase &Case) {
  if (!Context.compiler().empty())
    return DisableDebugInfo;
  if (!Case.isMachineIR())
    return "opt -strip-debug -preserve-ll-uselistorder -S";
  return toolWithFlags(Context, Case) +
         " -run-pass=mir-strip-debug -mir-strip-debugify-only=0" +
         (Context.Finding.caused_by_cfi() ? " | grep -v CFI_INSTRUCTION" : "");
}

std::string plainCommand(const ReproContext &Context, const ReproCase &Case) {
  if (!Context.isVariance())
    return "";
  return fmt::format("cat {} | {} >{}", Case.inputName(),
                     stripCommand(Context, Case), Case.plainName());
}

bool numberAsClang(ReproContext &Context) {
  const std::string Option = "-passes-ep-pipeline-start=",
                    Pass = "function(declare-to-assign)";
  auto Flag = std::ranges::find_if(Context.Flags, [&](const std::string &Each) {
    return Each.starts_with(Option + Pass);
  });
  if (!Context.request().has_origin() || Flag == Context.Flags.end())
    return false;
  Flag->replace(Option.size(), Pass.size(), "no-op-module");
  return true;
}

std::string extractCommand(const std::string &Function) {
  return "llvm-extract -S -preserve-ll-uselistorder -keep-const-init " +
         shellQuote("-func=" + Function);
}

std::string limitCommands(double Seconds, uint64_t MemoryMib) {
  // The tool's own code takes address space too.
  constexpr uint64_t CodeMib = 512;
  return fmt::format("ulimit -S -t {}; ulimit -v {}", std::ceil(Seconds),
                     (MemoryMib + CodeMib) * 1024);
}

std::string limitCommands(const ReproContext &Context, const ReproCase &Case) {
  // One pass needs far less time than a whole run may.
  double Seconds = Context.request().timeout_seconds();
  if (Case.Spec.form() == v1::Reproducer::FORM_ALONE)
    Seconds = std::min(Seconds, 10.0);
  return limitCommands(Seconds, Context.request().memory_limit_mib());
}

// Filters that leave only the code, without debug info, names and numbering.
// llc gives a module without a target its own, which is no change of the code.
static constexpr const char *CodeOfIR =
    "opt -strip-debug -strip-named-metadata "
    "-passes=strip,strip-dead-prototypes "
    "-S | sed -e '/^source_filename/d' -e '/^target /d' -e 's/ *;.*//' -e "
    "'/^$/d'";
static constexpr const char *CodeOfMachineIR =
    R"(sed -n -e '/^failedISel/p' -e '/^body:/,/^\.\.\./p' | )"
    R"(sed -e '/DBG_/d' -e '/CFI_INSTRUCTION/d' -e '/liveins:/d' -e '/^ *$/d' )"
    R"(-e 's/,* *debug-[a-z-]* .*//' -e 's/ :: .*//' -e 's/ *[{(]%ir-block.*//' )"
    R"(-e 's/killed //g' -e 's/dead //g' -e 's/\([%!]\)[0-9][0-9]*/\1/g' -e 's/ *{*$//')";
static constexpr const char *CodeOfObject =
    R"(llvm-objdump -d -s --no-leading-addr - | )"
    R"(awk '/ of section / { keep = /^Dis|[ ,][._]+(gcc_except|ARM.extab|(ro|[rsx])?data|const)/ } keep' | )"
    R"(sed -e '/:$/d' -e '/^$/d' -e 's/<.*>//')";

/// Whether the finding is a variance of the whole pipeline, and its function's
/// assembly is known to have other instructions.
static bool differsInInstructions(const ReproContext &Context,
                                  const ReproCase &Case) {
  static const RE2 Changed(R"((?m)^[-+][ \t]+[a-z])", RE2::Latin1);
  return !Case.Source.empty() && Context.isVariance() && !Context.isInOpt() &&
         !Context.Finding.function().empty() &&
         RE2::PartialMatch(Context.Finding.output_diff(), Changed);
}

static std::string assemblyOf(const std::string &Function) {
  return fmt::format(
      R"(NAME={} awk '/-- Begin function / {{ own = $NF == ENVIRON["NAME"] }} own')",
      shellQuote(Function));
}

static bool stopsEarly(const v1::Reproducer &Spec) {
  return !(Spec.stop_before() + Spec.stop_after() + Spec.run_pass()).empty();
}

std::string codeAfter(const ReproContext &Context, const ReproCase &Case,
                      const std::string &More) {
  const std::string &Function = Context.Finding.function();
  std::string Filter =
      differsInInstructions(Context, Case) ? assemblyOf(Function) + " | " : "";
  if (!Context.compiler().empty())
    return codeAfterClang(Context, More, Filter);
  std::string Run = toolCommand(Context, Case) + More;
  // A loss is in the metadata, of which only the numbers have to go.
  if (isFromListener(Context.Finding))
    return fmt::format("{} | {} | sed -e '/^!/d' -e 's/![0-9][0-9]*/!/g'", Run,
                       extractCommand(Function));
  // Other findings could end the run, or come first in the difference.
  if (Context.isInOpt() && Context.isVariance() && !Case.Source.empty() &&
      Context.Report.findings_size() > 1 && !Function.empty() &&
      Context.Finding.has_opt_bisect_limit())
    return fmt::format("{} -opt-bisect-limit={} 2>/dev/null | {} | {}", Run,
                       Context.Finding.opt_bisect_limit(),
                       extractCommand(Function), CodeOfIR);
  if (Context.isInOpt())
    return Run + " | " + CodeOfIR;
  if (!Filter.empty() && !stopsEarly(Case.Spec))
    return Run + " -filetype=asm | " + Filter + CodeOfAssembly;
  if (!stopsEarly(Case.Spec))
    return Run + " -filetype=obj | " + CodeOfObject;
  Run += " -filetype=asm | ";
  return Case.Spec.ends_in_ir() ? Run + IRInMachineIR + " | " + CodeOfIR
                                : Run + CodeOfMachineIR;
}

std::string codeBefore(const ReproContext &Context, const ReproCase &Case) {
  if (!Context.compiler().empty())
    return DisableDebugInfo;
  return Case.isMachineIR() ? CodeOfMachineIR : CodeOfIR;
}

std::string failingCommand(const ReproContext &Context, const ReproCase &Case,
                           const std::string &Input) {
  if (!Context.compiler().empty())
    return failingCompilation(Context, Case, Input);
  std::string Run = toolCommand(Context, Case);
  v1::FindingKind Kind = Context.Finding.kind();
  if (Context.isInOpt())
    return fmt::format("{}{} -disable-output {}", Run,
                       Kind == v1::FINDING_KIND_VERIFIER ? " -verify-each" : "",
                       Input);
  if (Kind == v1::FINDING_KIND_MACHINE_VERIFIER)
    Run += " -verify-machineinstrs";
  // llc does not verify between its IR passes, but it does verify its input.
  if (Kind == v1::FINDING_KIND_VERIFIER && Case.Spec.ends_in_ir()) {
    std::string Verify =
        fmt::format("{} -o - {} | {} | opt -passes=verify -disable-output", Run,
                    Input, IRInMachineIR);
    if (Case.Source.empty())
      return Verify;
    // Some broken IR does not even parse, and then only a whole run gets the
    // verifier's own words. Without a trial, it is not known which will do.
    return fmt::format("{} -o /dev/null {}\n{}",
                       toolCommand(Context, {Context.Whole}), Input, Verify);
  }
  return fmt::format("{} -o /dev/null {}", Run, Input);
}

std::vector<std::string> comparison(const ReproContext &Context,
                                    const ReproCase &Case,
                                    const std::string &Source,
                                    const std::string &Stem) {
  std::string After = codeAfter(Context, Case);
  std::string Strip =
      Context.isVariance() ? stripCommand(Context, Case) + " | " : "";
  return {fmt::format("cat {} | {}{} > {}.a", Source, Strip, After, Stem),
          fmt::format("cat {} | {} > {}.b", Source, After, Stem),
          fmt::format("diff {0}.a {0}.b", Stem)};
}

static const char *textOption(const ReproContext &Context) {
  return Context.isInOpt() && Context.compiler().empty() ? " -S" : "";
}

/// Returns the command that prints what the pass does to the function.
static std::string printingCommand(const ReproContext &Context,
                                   const ReproCase &Case) {
  const v1::Finding &Finding = Context.Finding;
  // llc can print the changes of its passes only in machine code.
  std::vector<std::string> Options{"-print-before=" + passName(Finding),
                                   "-print-after=" + passName(Finding)};
  if (Context.isInOpt())
    Options = {"-print-changed=diff-quiet"};
  // opt does not know the names of a plugin's passes.
  if (Context.isInOpt() && !Finding.pass().empty() &&
      Context.pluginWords("").empty())
    Options.push_back("-filter-passes=" + Finding.pass());
  if (!Finding.function().empty())
    Options.push_back("-filter-print-funcs=" + Finding.function());
  return fmt::format(
      "{} {} {} {}", toolCommand(Context, Case), shellJoin(Options),
      Context.isInOpt() ? "-disable-output" : "-o /dev/null", Case.inputName());
}

std::string commands(const ReproContext &Context, const ReproCase &Found) {
  if (isFromListener(Context.Finding))
    return printingCommand(Context, Found);
  std::string Run = toolCommand(Context, Found) + textOption(Context);
  std::string Failing = failingCommand(Context, Found, Found.inputName());
  switch (Context.Finding.kind()) {
  case v1::FINDING_KIND_DEBUG_VARIANCE:
    return fmt::format("{0} -o - {1}\n{0} -o - {2}", Run, Found.plainName(),
                       Found.inputName());
  case v1::FINDING_KIND_NONDETERMINISM:
  case v1::FINDING_KIND_MISCOMPILE:
    return Run + " -o - " + Found.inputName();
  case v1::FINDING_KIND_HANG:
  case v1::FINDING_KIND_OUT_OF_MEMORY:
    return fmt::format("({}; {})", limitCommands(Context, Found), Failing);
  default:
    return Failing;
  }
}

std::string driverCommands(const ReproContext &Context,
                           const ReproCase &Found) {
  const v1::Finding &Finding = Context.Finding;
  const v1::Counterexample &Shown = Finding.counterexample();
  bool IsProgram = Shown.difference() == v1::DIFFERENCE_PROGRAM &&
                   Shown.undefined_at().empty();
  // A driver fits the module only as it is around the pass.
  bool StopsAtPass = !Found.Source.empty() && Finding.has_opt_bisect_limit();
  if ((Shown.driver().empty() && !IsProgram) || !Context.compiler().empty() ||
      (Context.isInOpt() && !IsProgram && !StopsAtPass &&
       Found.Spec.form() != v1::Reproducer::FORM_ALONE))
    return "";
  auto Run = [&](const std::string &Tool, const char *Level,
                 const char *Result) {
    if (IsProgram)
      return fmt::format("{} -S {} | lli {}", Tool, Found.inputName(), Level);
    return fmt::format("{} -S {} | cat - {} | lli {} "
                       "-entry-function=passblame_driver; echo \"{}: $?\"",
                       Tool, Found.inputName(), Found.driverName(), Level,
                       Result);
  };
  const char *Right = "before the pass (0 is right)",
             *Wrong = "after the pass (0 is right)";
  // lli has the code generator's passes too.
  if (!Context.isInOpt())
    return Run("opt", "-O2", Wrong);
  std::string Before = "opt", After = toolCommand(Context, Found);
  if (StopsAtPass) {
    unsigned Limit = Finding.opt_bisect_limit() - Finding.bisect_offset();
    constexpr const char *Limited = "{} -opt-bisect-limit={} 2>/dev/null";
    Before = fmt::format(Limited, After, Limit - 1);
    After = fmt::format(Limited, After, Limit);
  }
  return Run(Before, "-O0", Right) + "\n" + Run(After, "-O0", Wrong);
}

v1::Reproducer withCommands(const ReproContext &Context,
                            v1::Reproducer Stored) {
  ReproCase Shown{Stored};
  Stored.mutable_input()->set_name(Shown.inputName());
  // The flags of such a case are not those of the finding's request.
  if (Context.findUnsafe(Shown) || isRegression(Context.Finding) ||
      !Stored.llvm_version().empty())
    Stored.clear_commands();
  else if (Context.isVariance())
    Stored.set_commands(
        join(comparison(Context, Shown, Shown.inputName(), "code"), "\n"));
  else
    Stored.set_commands(commands(Context, Shown));
  return Stored;
}

std::vector<std::string> runLines(const ReproContext &Context,
                                  const ReproCase &Case) {
  // NULs stand in for %s and %t, because no command can contain them.
  const std::string Source(1, '\0'), Temporary(2, '\0');
  std::vector<std::string> Lines{failingCommand(Context, Case, Source)};
  if (Context.isVariance() ||
      Context.Finding.kind() == v1::FINDING_KIND_NONDETERMINISM)
    Lines = comparison(Context, Case, Source, Temporary);
  else if (Context.Finding.kind() == v1::FINDING_KIND_MISCOMPILE)
    Lines = {fmt::format("{}{} -o - {} | FileCheck {}",
                         toolCommand(Context, Case), textOption(Context),
                         Source, Source)};
  for (std::string &Line : Lines)
    Line = absl::StrReplaceAll(Line, {{"%", "%%"},
                                      {Temporary, "%t"},
                                      {Source, "%s"},
                                      {"\n", " "},
                                      {"=side-", "=%S/side-"},
                                      {" side-", " %S/side-"}});
  return Lines;
}

} // namespace passblame
