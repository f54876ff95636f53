#include "pipelines/stock/compilers/OptAndLlc.h"

#include "pipelines/stock/log/PassNames.h"
#include "support/repro/StoredRequest.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

namespace passblame {

static bool isLevel(const ToolOption &Option) {
  return Option.Name.starts_with('O') && Option.Name.size() <= 2;
}

std::string pipelineOf(const Words &Arguments) {
  Words Passes;
  for (const ToolOption &Option : readOptions(Arguments))
    if (isAnyOf(Option.Name, {"passes", "p"}))
      Passes.push_back(Option.Value);
    else if (isLevel(Option))
      Passes.push_back("default<" + Option.Name + ">");
    // Up to LLVM 15, each pass is an option too.
    else if (!PassNames::labelOf(Option.Name).empty())
      Passes.push_back(Option.Name);
  return join(Passes, ",");
}

Words targetOptions(const Words &Arguments) {
  Words Kept;
  for (const ToolOption &Option : readOptions(Arguments))
    if (isAnyOf(Option.Name, {"mtriple", "march", "mcpu", "mattr", "target-abi",
                              "data-layout"}))
      append(Kept, Option.Words);
  return Kept;
}

/// Whether \p Option would keep the engine from getting what it needs.
static bool isInTheWay(const ToolOption &Option, const Invocation &Run) {
  const std::string &Name = Option.Name;
  if (isAnyOf(Name, {"disable-output", "disable-verify", "f"}) ||
      (Name == "filetype" && Option.Value == "null"))
    return true;
  if (Run.IsTwin && contains(Name, "debugify"))
    return true;
  bool Stops = std::ranges::any_of(Run.CodegenOptions, [](const auto &Word) {
    return Word.starts_with("-stop-");
  });
  if (Run.WritesObject && Name == "filetype")
    return true;
  if ((Run.WritesBitcode || Run.OnlyOptimizes) && Name == "S")
    return true;
  if (Stops && Name.starts_with("stop-"))
    return true;
  return (Run.WritesText || Stops) &&
         (isAnyOf(Name, {"filetype", "asm-verbose", "S"}) ||
          Name.starts_with("thinlto-"));
}

/// With both stages, the request has one list of options for two programs.
static bool isFor(const std::string &Program, const ToolOption &Option,
                  const Invocation &Run) {
  if (!Run.Request.codegen())
    return true;
  if (isLevel(Option) || isAnyOf(Option.Name, {"passes", "p"}))
    return Program == "opt";
  if (Option.Name == "S")
    return false;
  if (isAnyOf(Option.Name, {"mtriple", "opt-bisect-limit"}))
    return true;
  auto Has = [&](const std::string &Kind) {
    return Run.Tools.offers(Kind, "-help-list-hidden", Option.Name);
  };
  return Has(Program) || !Has(Program == "opt" ? "llc" : "opt");
}

static Step stepFor(const char *Program, const Invocation &Run) {
  Step New{.Program = Program, .CanTrace = true, .CanVerifyEach = true};
  // Only -load comes early enough for a plugin's options in every version.
  for (const std::string &Plugin : Run.Request.plugins())
    New.Arguments.push_back("-load=" + Plugin);
  for (const ToolOption &Option : readOptions(Run.Arguments))
    if (!isInTheWay(Option, Run) && isFor(Program, Option, Run))
      append(New.Arguments, Option.Words);
  append(New.Arguments, Run.LlvmOptions);
  // A module's name can end up in its code, so temporary files all get the
  // same.
  if (Run.Input.starts_with('/'))
    New.Stdin = Run.Input;
  New.Arguments.push_back(New.Stdin.empty() ? Run.Input : "-");
  return New;
}

static std::vector<Step> stepsOfLlc(const Invocation &Run) {
  Step Llc = stepFor("llc", Run);
  if (Run.Request.codegen() && Run.Request.has_codegen_level())
    Llc.Arguments.push_back("-O" + std::to_string(Run.Request.codegen_level()));
  if (Run.WritesObject)
    Llc.Arguments.emplace_back("-filetype=obj");
  append(Llc.Arguments, Run.CodegenOptions);
  append(Llc.Arguments, {"-o", Run.Output / "output"});
  return {Llc};
}

static std::vector<Step> stepsOfOpt(const Invocation &Run) {
  Step Opt = stepFor("opt", Run);
  for (const std::string &Plugin : Run.Request.plugins())
    Opt.Arguments.push_back("-load-pass-plugin=" + Plugin);
  if (Run.Traces)
    Opt.Arguments.emplace_back("-debug-pass-manager=quiet");
  if (Run.VerifiesEach)
    Opt.Arguments.emplace_back("-verify-each");
  if (!Run.Remarks.empty())
    append(Opt.Arguments, {"-pass-remarks-output", Run.Remarks / "all",
                           "-pass-remarks-filter", Vectorizers});
  append(Opt.Arguments, Run.OptimizerOptions);
  if (!Run.Request.codegen() || Run.OnlyOptimizes) {
    if (Run.WritesText && !Run.WritesBitcode)
      Opt.Arguments.emplace_back("-S");
    append(Opt.Arguments, {"-o", Run.Output / "output"});
    return {Opt};
  }

  Invocation Next = Run;
  Next.Input = Run.Output.parent_path() / "optimized.bc";
  append(Opt.Arguments, {"-o", Next.Input});
  return {Opt, stepsOfLlc(Next)[0]};
}

const Compiler compiler::Opt{"opt", "opt", stepsOfOpt};
const Compiler compiler::Llc{"llc", "llc", stepsOfLlc};

} // namespace passblame
