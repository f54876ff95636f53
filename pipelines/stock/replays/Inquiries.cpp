#include "pipelines/stock/replays/Replays.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <ranges>

namespace passblame {

/// Splits text such as "function(sroa<modify-cfg>,loop(licm))".
static void listPipeline(std::string_view Text, v1::RunResult &Result) {
  unsigned Depth = 0, Angles = 0;
  std::string Element;
  for (char C : std::string(Text) + ",") {
    Angles += (C == '<') - (C == '>');
    if (Angles > 0 || !contains("(),", {&C, 1})) {
      Element += C;
      continue;
    }
    if (!Element.empty()) {
      v1::ListedPass &Pass = *Result.add_passes();
      Pass.set_stage(v1::TOOL_OPT);
      Pass.set_depth(Depth);
      Pass.set_is_adaptor(C == '(');
      Pass.set_pass_label(PassNames::labelOf(before(Element, "<")));
      Pass.set_pass(escapeIfBinary(std::exchange(Element, "")));
    }
    Depth += (C == '(') - (C == ')');
  }
}

static v1::RunResult listPasses(const Replayer &Replay, bool WithAnalyses) {
  v1::RunResult Result;
  if (Replay.Work.Kind == &compiler::Opt) {
    // opt prints the line, and ends before it runs anything.
    std::string Text;
    Words Line{Replay.Work.Tools.find("opt"), "-print-pipeline-passes",
               "-disable-verify", "-disable-output", Replay.Work.ModuleName};
    for (const std::string &Plugin : Replay.Work.Request.plugins())
      Line.push_back("-load-pass-plugin=" + Plugin);
    for (const std::string &Word : Replay.Work.Arguments)
      if (!contains(Word, "-disable-output") &&
          !contains(Word, "-disable-verify"))
        Line.push_back(Word);
    ToolExit Exit =
        Replay.Work.run({Line}, Replay.Work.Request.timeout_seconds(),
                        [&](std::string_view Printed) {
                          if (Text.empty() && !contains(Printed, ": "))
                            Text = Printed;
                          return LineEffect::None;
                        });
    listPipeline(Text, Result);
    if (Exit.succeeded() && !Replay.Work.Request.codegen())
      return Result;
  }

  // The code generator lists its passes before it runs the first.
  bool IsLlc = Replay.Work.Kind == &compiler::Llc;
  std::unique_ptr<Compilation> Run =
      Replay.compile({.StopAfter = IsLlc ? 0 : UINT32_MAX});
  if (Run->Seen.CodegenPasses.Passes.empty() && !Run->succeeded())
    return Run->explain();
  if (!Replay.Work.Request.compiler().empty())
    for (std::set<std::string> Listed;
         unsigned Number : std::views::iota(1U, Run->Seen.count() + 1))
      if (const Execution &Each = Run->Seen.at(Number);
          Each.Stage == v1::TOOL_OPT && Listed.insert(*Each.Label).second)
        *Result.add_passes() = Run->Seen.Names.find(Each.Stage, *Each.Label);

  std::map<std::string, unsigned> Instances;
  for (v1::ListedPass Pass : Run->Seen.CodegenPasses.Passes) {
    if (isScaffolding(Pass.pass_label()) && Pass.pass() != "verify")
      continue;
    if (!Pass.pass().empty() &&
        !Pass.pass_label().ends_with("Assembly Printer"))
      Pass.set_instance(Instances[Pass.pass()]++);
    if (WithAnalyses || !Pass.is_analysis())
      *Result.add_passes() = std::move(Pass);
  }
  return Result;
}

/// No log says cheaply which executions change something. This lists those that
/// a bisection asks about: the last that has a number, each instruction
/// selection, and one of each other pass that cannot be skipped.
static void listChanges(const Compilation &Run, v1::RunResult &Result) {
  constexpr int MaxListed = 1000;
  std::set<std::string> Listed;
  unsigned Highest = 0;
  for (unsigned Number = 1; Number <= Run.Seen.count(); ++Number) {
    const Execution &Each = Run.Seen.at(Number);
    bool MayChange = Each.Stage == v1::TOOL_OPT || Each.ReportsChange;
    bool IsWanted =
        contains(*Each.Label, "Instruction Selection") ||
        (MayChange && !Each.BisectLimit && Listed.insert(*Each.Label).second);
    if (IsWanted && Result.changes_size() < MaxListed)
      *Result.add_changes() = Run.site(Number);
    if (Each.BisectLimit)
      Highest = Number;
  }
  if (Highest)
    *Result.add_changes() = Run.site(Highest);
}

/// Returns the run's dumps around an execution that only its number names.
static Surroundings dumpExecution(const Replayer &Replay, unsigned Number) {
  std::unique_ptr<Compilation> Run = Replay.compile({.StopAfter = Number - 1});
  if (Number == 0 || Run->Seen.count() < Number)
    return {std::move(Run)};
  return dumpAround(Replay, Run->site(Number));
}

/// A twin that is made inside the compiler shows only in its dumps.
static std::string firstModule(const Replayer &Replay) {
  std::string Module = Replay.Forms.text(Replay.Variant.twin());
  // Analyses may come first, and have no dumps.
  constexpr unsigned Executions = 8;
  auto KeepFirst = [&](const Log &, const Dump &Next) {
    if (Module.empty())
      Module = Next.Text;
  };
  if (Module.empty())
    Replay.compile(
        {.PrintOptions = {"-print-before-all", "-print-module-scope"},
         .OnDump = KeepFirst,
         .StopAfter = Executions});
  return Module;
}

static v1::RunResult explainChange(const Replayer &Replay,
                                   const v1::Point &At) {
  Surroundings Dumps = dumpExecution(Replay, At.execution());
  v1::RunResult Result;
  if (At.execution() == 0 || Dumps.Run->Seen.count() < At.execution())
    return Result;
  v1::Finding &Change = *Result.add_changes() = Dumps.Run->site(At.execution());
  for (const std::string &Name : changedFunctions(Dumps))
    if (Change.function().empty())
      Change.set_function(Name);
    else if (Name != Change.function())
      Change.add_affected_functions(Name);
  Change.set_diff(diffFunction(Dumps, Change.function()));
  return Result;
}

v1::RunResult answerInquiry(const Replayer &Replay, const v1::RunSpec &Spec) {
  const v1::Inquiry &Asked = Spec.inquiry();
  if (Asked.list_passes())
    return listPasses(Replay, Asked.with_analyses());
  if (Asked.has_explain_change())
    return explainChange(Replay, Asked.explain_change());
  if (Asked.has_module_before()) {
    v1::RunResult Result;
    Result.set_output(
        Asked.module_before() == 1
            ? firstModule(Replay)
            : dumpExecution(Replay, Asked.module_before()).Before);
    Result.set_has_output(!Result.output().empty());
    return Result;
  }

  Watch How;
  if (!Asked.list_changes())
    How.Traces = Watch::Trace::Optimizer;
  std::unique_ptr<Compilation> Run = Replay.compile(How);
  if (!Run->succeeded() && !Run->isTraced())
    Run = Replay.compile({});
  if (!Run->succeeded())
    return Run->explain();
  v1::RunResult Result = resultOf(*Run, Spec.record());
  if (Asked.list_changes())
    listChanges(*Run, Result);
  return Result;
}

} // namespace passblame
