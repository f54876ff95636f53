#include "support/repro/CompilerCommands.h"
#include "support/Findings.h"

#include "support/text/Strings.h"

#include <algorithm>
#include <fmt/format.h>

namespace passblame {

std::string forLlvm(const ReproContext &Context, const std::string &Option) {
  if (Context.compiler().empty())
    return " " + shellQuote(Option);
  if (Context.compiler() == "rustc")
    return " " + shellQuote("-Cllvm-args=" + Option);
  return " -mllvm " + shellQuote(Option);
}

std::string compilerWithFlags(const ReproContext &Context) {
  const std::string &Compiler = Context.compiler();
  std::string Line = Compiler == "clang" ? "clang -cc1 -w" : Compiler;
  if (!Context.Flags.empty())
    Line += " " + shellJoin(Context.Flags);
  if (Compiler == "clang")
    for (const std::string &Plugin : Context.pluginWords(""))
      Line += " -load " + Plugin;
  for (const std::string &Option : Context.pluginWords(
           Compiler == "clang" ? "-fpass-plugin=" : "--load-pass-plugin="))
    Line += " " + Option;
  for (const std::string &Option : Context.request().llvm_options())
    if (!isFromTest(Context.Finding))
      Line += forLlvm(Context, Option);
  return Compiler == "clang" ? Line + " -x ir" : Line;
}

std::string failingCompilation(const ReproContext &Context,
                               const ReproCase &Case,
                               const std::string &Input) {
  const std::string &Compiler = Context.compiler();
  std::string Run = compilerWithFlags(Context);
  if (Context.Finding.kind() == v1::FINDING_KIND_MACHINE_VERIFIER)
    Run += forLlvm(Context, "-verify-machineinstrs");
  if (Case.Spec.has_bisect_limit())
    Run += forLlvm(
        Context, fmt::format("-opt-bisect-limit={}", Case.Spec.bisect_limit()));
  bool Verifies = Context.Finding.kind() == v1::FINDING_KIND_VERIFIER;

  if (Compiler == "ld.lld")
    return fmt::format("cd {} && {} --threads=1 -o /dev/null", LinkFolder, Run);
  if (Compiler == "rustc")
    return fmt::format("{}{}{} --out-dir repro-output {}",
                       Verifies ? "RUSTC_BOOTSTRAP=1 " : "", Run,
                       Verifies ? " -Zverify-llvm-ir" : "", Input);
  if (Compiler == "clang" && Verifies)
    Run += " $(clang -cc1 --help | grep -o -e -llvm-verify-each)";
  return fmt::format("{} -o /dev/null {}", Run, Input);
}

std::string codeAfterClang(const ReproContext &Context, const std::string &More,
                           const std::string &Filter) {
  constexpr const char *CodeOfIR =
      R"(sed -n -e '/#dbg_/d' -e '/@llvm.dbg./d' -e 's/,* ![a-zA-Z].*//' -e 's/ *;.*//' )"
      R"(-e 's/ #[0-9][0-9]*//' -e '/^  /p')";
  bool HasCodegen = Context.request().codegen();
  ReproContext AsText = Context;
  // The filter finds a function by the comment before it.
  if (!Filter.empty())
    std::erase(AsText.Flags, "-fno-verbose-asm");
  std::ranges::replace(AsText.Flags, "-emit-obj", "-S");
  std::ranges::replace(AsText.Flags, "-emit-llvm-bc", "-emit-llvm");
  return fmt::format("{}{} -o - - | {}{}", compilerWithFlags(AsText), More,
                     Filter, HasCodegen ? CodeOfAssembly : CodeOfIR);
}

} // namespace passblame
