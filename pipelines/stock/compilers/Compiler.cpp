#include "pipelines/stock/compilers/Compiler.h"

#include "support/text/EnumNames.h"
#include "support/text/Views.h"

#include <re2/re2.h>

namespace passblame {

Words Invocation::optionsAfter(const std::string &Flag) const {
  Words All;
  for (const Words &Options : {LlvmOptions, OptimizerOptions, CodegenOptions})
    for (const std::string &Option : Options)
      append(All, {Flag, Option});
  return All;
}

std::span<const Compiler *const> compilers() {
  static constexpr const Compiler *All[] = {
#define COMPILER(Name) &compiler::Name,
#include "pipelines/stock/compilers/Compilers.def"
#undef COMPILER
  };
  return All;
}

const Compiler *compilerOf(const v1::Request &Request) {
  std::string Name =
      Request.compiler().empty() ? spell(Request.tool()) : Request.compiler();
  for (const Compiler *Kind : compilers())
    if (Kind->Name == Name)
      return Kind;
  return nullptr;
}

Words withoutPrintOptions(const Words &Arguments) {
  static const RE2 Prints(
      "(?:-C "
      "?|--plugin-opt=)?(?:llvm-args=)?--?(print-(?:before|after|changed|"
      "module-scope|loop-func|"
      "pass-numbers|on-crash|pipeline)[a-z-]*|filter-(?:print-funcs|passes)|"
      "(?:f|lto-)?debug-pass(?:-manager)?|debug(?:-only)?|ir-dump-directory|"
      "stats|"
      "time-passes|verify-machineinstrs|(?:llvm-)?verify-each)(=[^ ]*)?",
      RE2::Latin1);
  Words Kept;
  for (size_t I = 0; I < Arguments.size(); ++I) {
    std::string Name, Value;
    if (!RE2::FullMatch(Arguments[I], Prints, &Name, &Value)) {
      Kept.push_back(Arguments[I]);
    } else if (!Kept.empty() && isAnyOf(Kept.back(), {"-mllvm", "-C"})) {
      Kept.pop_back();
    } else if (Value.empty() &&
               isAnyOf(Name, {"print-before", "print-after", "debug-pass",
                              "filter-print-funcs", "debug-only"})) {
      ++I;
    }
  }
  return Kept;
}

} // namespace passblame
