#include "support/repro/Commands.h"

#include "support/repro/CompilerCommands.h"
#include "support/text/Phrases.h"

#include <absl/strings/str_replace.h>
#include <fmt/format.h>

namespace passblame {

std::string toolWithFlags(const ReproContext &Context, const ReproCase &Case) {
  if (!Context.compiler().empty())
    return compilerWithFlags(Context);
  std::string Line = Context.isInOpt() ? "opt" : "llc";
  for (const std::string &Plugin : Context.request().plugins())
    Line +=
        " " + shellQuote((Context.isInOpt() ? "-load-pass-plugin=" : "-load=") +
                         Plugin);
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

// Filters that leave only the code, without debug info, names and numbering.
// llc gives a module without a target its own, which is no change of the code.
static constexpr const char *CodeOfIR =
    "opt -strip-debug -strip-named-metadata "
    "-passes=strip,strip-dead-prototypes "
    "-S | sed -e '/^source_filename/d' -e '/^target /d' -e 's/ *;.*//'";
static constexpr const char *CodeOfMachineIR =
    R"(sed -n -e '/^failedISel/p' -e '/^body:/,/^\.\.\./p' | )"
    R"(sed -e '/DBG_/d' -e '/CFI_INSTRUCTION/d' -e '/liveins:/d' -e '/^ *$/d' )"
    R"(-e 's/,* *debug-[a-z-]* .*//' -e 's/ :: .*//' -e 's/ *[{(]%ir-block.*//' )"
    R"(-e 's/killed //g' -e 's/dead //g' -e 's/\([%!]\)[0-9][0-9]*/\1/g' -e 's/ *{*$//')";
static constexpr const char *CodeOfObject =
    R"(llvm-objdump -d -s --no-leading-addr - | )"
    R"(awk '/ of section / { keep = /^Dis|[ ,][._]+(gcc_except|ARM.extab|(ro|[rsx])?data|const)/ } keep' | )"
    R"(sed -e '/:$/d' -e '/^$/d' -e 's/<.*>//')";

static bool stopsEarly(const v1::Reproducer &Spec) {
  return !(Spec.stop_before() + Spec.stop_after() + Spec.run_pass()).empty();
}

std::string codeAfter(const ReproContext &Context, const ReproCase &Case,
                      const std::string &More) {
  if (!Context.compiler().empty())
    return codeAfterClang(Context, More);
  std::string Run = toolCommand(Context, Case) + More;
  if (Context.isInOpt())
    return Run + " | " + CodeOfIR;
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
  if (Kind == v1::FINDING_KIND_VERIFIER && Case.Spec.ends_in_ir())
    return fmt::format("{} -o - {} | {}opt -passes=verify -disable-output", Run,
                       Input, IRInMachineIR);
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

std::string commands(const ReproContext &Context, const ReproCase &Found) {
  std::string Run = toolCommand(Context, Found) + textOption(Context);
  switch (Context.Finding.kind()) {
  case v1::FINDING_KIND_DEBUG_VARIANCE:
    return fmt::format("{0} -o - {1}\n{0} -o - {2}", Run, Found.plainName(),
                       Found.inputName());
  case v1::FINDING_KIND_NONDETERMINISM:
  case v1::FINDING_KIND_MISCOMPILE:
    return Run + " -o - " + Found.inputName();
  default:
    return failingCommand(Context, Found, Found.inputName());
  }
}

std::string driverCommands(const ReproContext &Context,
                           const ReproCase &Found) {
  const v1::Counterexample &Shown = Context.Finding.counterexample();
  bool IsProgram = Shown.difference() == v1::DIFFERENCE_PROGRAM &&
                   Shown.undefined_at().empty();
  if ((Shown.driver().empty() && !IsProgram) || !Context.compiler().empty() ||
      (Context.isInOpt() && !IsProgram &&
       Found.Spec.form() != v1::Reproducer::FORM_ALONE))
    return "";
  auto Run = [&](const std::string &Tool, const char *Level,
                 const char *Result) {
    if (IsProgram)
      return fmt::format("{} -S {} | lli {}", Tool, Found.inputName(), Level);
    return fmt::format("{} -S {} | cat - driver.ll | lli {} "
                       "-entry-function=passblame_driver; echo $?  # {}",
                       Tool, Found.inputName(), Level, Result);
  };
  // lli has the code generator's passes too.
  if (!Context.isInOpt())
    return Run("opt", "-O2", "1: wrong");
  return Run("opt", "-O0", "0: right") + "\n" +
         Run(toolCommand(Context, Found), "-O0", "1: wrong");
}

v1::Reproducer withCommands(const ReproContext &Context,
                            v1::Reproducer Stored) {
  ReproCase Shown{Stored};
  Stored.mutable_input()->set_name(Shown.inputName());
  if (Context.findUnsafe(Shown))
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
