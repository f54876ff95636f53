// The arguments are those that --reproduce writes, without the output. The
// files of the link are the request's side files.

#include "pipelines/stock/compilers/Compiler.h"

namespace passblame {

static std::vector<Step> stepsOfLld(const Invocation &Run) {
  Step Lld{.Arguments = Run.Arguments, .CanTrace = true};
  Words &All = Lld.Arguments;
  std::erase(All, "--disable-verify");
  for (const std::string &Plugin : Run.Request.plugins())
    append(All, {"-mllvm", "-load=" + Plugin, "--load-pass-plugin=" + Plugin});
  if (!Run.Remarks.empty())
    append(All, {"--opt-remarks-filename", Run.Remarks / "all",
                 "--opt-remarks-passes", Vectorizers});
  if (Run.Traces)
    All.emplace_back("--lto-debug-pass-manager");
  append(All, Run.optionsAfter("-mllvm"));
  append(All, {"--threads=1", "--thinlto-jobs=1", "-o", Run.Output / "output"});
  return {Lld};
}

const Compiler compiler::Lld{"ld.lld", R"(ld\.lld)", stepsOfLld};

} // namespace passblame
