// The arguments are those of flang's driver, for one source.

#include "pipelines/stock/compilers/Compiler.h"

namespace passblame {

static std::vector<Step> stepsOfFlang(const Invocation &Run) {
  Step Flang{.CanTrace = true};
  Words &All = Flang.Arguments;
  for (auto Word = Run.Arguments.begin(); Word < Run.Arguments.end(); ++Word)
    if (*Word == "-o" || *Word == "-J" || *Word == "-module-dir")
      ++Word;
    else
      All.push_back(*Word);
  if (Run.WritesText)
    append(All, {"-S", "-fverbose-asm"});
  if (!Run.Remarks.empty())
    All.push_back("-foptimization-record-file=" +
                  (Run.Remarks / "all").string());
  if (Run.Traces)
    append(All, {"-Xflang", "-fdebug-pass-manager"});
  append(All, Run.optionsAfter("-mllvm"));
  append(All, {"-J", Run.Output.parent_path(), "-o", Run.Output / "output"});
  return {Flang};
}

static bool asksForDebugInfo(const Words &Arguments) {
  return std::ranges::any_of(Arguments, [](const std::string &Word) {
    return Word.starts_with("-g") && Word != "-g0";
  });
}

const Compiler compiler::Flang{.Name = "flang",
                               .FileNames = "flang(-new)?",
                               .Steps = stepsOfFlang,
                               .WritesDebugInfo = asksForDebugInfo};

} // namespace passblame
