#include "pipelines/stock/Compilation.h"

#include "pipelines/blame/StepRecorder.h"
#include "pipelines/stock/Modules.h"
#include "pipelines/stock/log/Ending.h"
#include "pipelines/stock/preload/Preload.h"
#include "support/text/Reasons.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <absl/strings/numbers.h>
#include <climits>
#include <fmt/format.h>

namespace passblame {

namespace fs = std::filesystem;

Words onlyFunctions(const std::set<std::string> &Functions) {
  constexpr size_t MaxWord = 100'000;
  std::string List = join({Functions.begin(), Functions.end()}, ",");
  bool CanBeNamed = std::ranges::none_of(Functions, [](const auto &Name) {
    return Name.empty() || Name.find_first_of(", \\") != Name.npos;
  });
  if (Functions.empty() || !CanBeNamed || List.size() > MaxWord)
    return {};
  return {"-filter-print-funcs=" + List};
}

static void addLlvmOptions(Invocation &Run, const Watch &How) {
  bool TracesAll = How.Traces == Watch::Trace::Everything;
  Run.LlvmOptions = How.PrintOptions;
  // These print nothing, but they put the names into the list of passes.
  bool HasCodegen = Run.Request.tool() == v1::TOOL_LLC || Run.Request.codegen();
  if (How.PrintOptions.empty() && HasCodegen)
    Run.LlvmOptions = {"-print-before-all",
                       "-filter-print-funcs=passblame.none"};
  Run.LlvmOptions.insert(Run.LlvmOptions.end(),
                         Run.Request.llvm_options().begin(),
                         Run.Request.llvm_options().end());
  auto Bisects = [](const auto &Word) { return contains(Word, "-opt-bisect"); };
  if (TracesAll && std::ranges::none_of(Run.Arguments, Bisects) &&
      std::ranges::none_of(Run.LlvmOptions, Bisects))
    Run.LlvmOptions.emplace_back("-opt-bisect-limit=-1");

  Run.CodegenOptions = How.CodegenOptions;
  Run.CodegenOptions.emplace_back(TracesAll ? "-debug-pass=Executions"
                                            : "-debug-pass=Structure");
  if (How.VerifiesMachineCode)
    Run.CodegenOptions.emplace_back("-verify-machineinstrs");
}

static void addMeasuring(Invocation &Run, const v1::Measuring &Wanted,
                         const fs::path &Remarks) {
  constexpr unsigned All = INT_MAX;
  unsigned Last = Wanted.has_limit() ? std::min(Wanted.limit(), All) : All;
  // Only a range can skip the first passes, and that takes LLVM 22.
  Words Ranges;
  for (unsigned Number : Wanted.keep())
    if (Number <= Wanted.skip() || Last == 0)
      Ranges.push_back(std::to_string(Number));
  if (Wanted.skip() > 0 && Wanted.skip() + 1 == Last)
    Ranges.push_back(std::to_string(Last));
  else if (Wanted.skip() > 0 && Wanted.skip() < Last)
    Ranges.push_back(fmt::format("{}-{}", Wanted.skip() + 1, Last));
  if (!Ranges.empty())
    Run.OptimizerOptions = {"-opt-bisect=" + join(Ranges, ",")};
  else if (Wanted.skip() >= Last)
    Run.OptimizerOptions = {"-opt-bisect-limit=0"};
  else if (Last < All)
    Run.OptimizerOptions = {fmt::format("-opt-bisect-limit={}", Last)};
  else if (Wanted.steps())
    Run.OptimizerOptions = {"-opt-bisect-limit=-1"};
  Run.NamesStably = true;
  Run.OnlyOptimizes = Wanted.has_limit();
  Run.WritesObject = Wanted.metric() == v1::METRIC_SIZE;
  if (Wanted.metric() == v1::METRIC_VECTORIZATION)
    fs::create_directories(Run.Remarks = Remarks);
  if (Wanted.metric() == v1::METRIC_COMPILE_TIME)
    Run.LlvmOptions.emplace_back("-time-passes");
}

/// A request counts -opt-bisect-limit through all of its programs.
static void lowerBisectLimit(Words &Arguments, unsigned Used) {
  for (std::string &Word : Arguments) {
    std::string Value(after(Word, "-opt-bisect-limit="));
    if (int Limit = 0; absl::SimpleAtoi(Value, &Limit) && Limit >= 0)
      Word.replace(Word.size() - Value.size(), Value.size(),
                   std::to_string(Limit - std::min<int64_t>(Limit, Used)));
  }
}

Compilation::Compilation(Job &Work, Twins &Forms,
                         const v1::RunSpec::Variant &Variant, const Watch &How)
    : Work(Work), Twin(Variant.twin()), StripBefore(Variant.strip_before()),
      How(How) {
  auto Found = Forms.find(Twin);
  if (const auto *Why = std::get_if<v1::Reason>(&Found)) {
    Refusal = *Why;
    return;
  }
  const auto &Form = std::get<Twins::Form>(Found);
  Invocation Run{Work.Tools, Work.Request,  Work.Arguments,
                 Form.File,  Work.folder(), Folder.path() / "output"};
  Run.Traces = How.Traces != Watch::Trace::Nothing;
  Run.VerifiesEach = How.VerifiesEach;
  Run.WritesText = How.WritesText;
  Run.WritesBitcode = !How.PrintOptions.empty();
  Run.IsTwin = Twin != v1::TWIN_AS_GIVEN;
  addLlvmOptions(Run, How);
  if (How.Measures)
    addMeasuring(Run, *How.Measures, remarks());
  // Only opt and llc have this as an option of LLVM.
  if (Variant.forces_cfi() && Work.Kind == &compiler::Clang)
    Run.Arguments.emplace_back("-fforce-dwarf-frame");
  else if (Variant.forces_cfi() && Work.Request.compiler().empty())
    Run.CodegenOptions.emplace_back("-force-dwarf-frame-section");
  fs::create_directory(Run.Output);

  Seen.Names = Work.names();
  Seen.OnDump = How.OnDump;
  Seen.OnOtherLine = How.OnOtherLine;
  Seen.ListsSkipped = How.Measures && listsSkipped(*How.Measures);
  Seen.StopAfter = How.StopAfter;
  for (Step &Next : Work.Kind->Steps(Run)) {
    lowerBisectLimit(Next.Arguments, Seen.LastBisectLimit);
    runStep(Next, Form.ForPreload);
    if (!Exit.succeeded() || Refusal)
      break;
  }
  Work.learn(Seen.Names);
  bool LacksTwin = !Form.ForPreload.empty() &&
                   (!Seen.PreloadMadeTwin || Seen.PreloadHasFailed);
  if (succeeded() && (LacksTwin || (StripBefore && !Seen.PreloadStripped)))
    Refusal = makeReason(v1::REASON_NO_TWIN, {{"program", Program}});
}

void Compilation::runStep(const Step &Next, const std::string &TwinToMake) {
  Program = Next.Program ? Next.Program : Work.Kind->Name;
  Command Tool{{Work.Tools.find(Program)}, Next.Environment, Next.Stdin};
  append(Tool.Words, Next.Arguments);
  append(Tool.Environment, How.Environment);

  Words ForPreload;
  bool NeedsVerifier = How.VerifiesEach && !Next.CanVerifyEach;
  if (How.Traces != Watch::Trace::Nothing && (!Next.CanTrace || NeedsVerifier))
    ForPreload.push_back(preload::TraceVariable + std::string("=1"));
  if (NeedsVerifier)
    ForPreload.push_back(preload::VerifyVariable + std::string("=1"));
  if (!TwinToMake.empty())
    ForPreload.push_back(preload::TwinVariable + ("=" + TwinToMake));
  if (StripBefore)
    ForPreload.push_back(preload::StripVariable +
                         ("=" + std::to_string(StripBefore)));
  if (!ForPreload.empty() || How.Traces != Watch::Trace::Nothing) {
    append(Tool.Environment, ForPreload);
    append(Tool.Environment, Work.preloadVariables());
  }

  v1::Progress Progress;
  Progress.set_twin(Twin);
  Progress.set_run(Work.progress().run() + 1);
  Work.setProgress(Progress);
  auto Read = [&](std::string_view Line) {
    LineEffect Effect = Seen.read(Line);
    if (Seen.count() > Progress.execution()) {
      Progress.set_execution(Seen.count());
      Progress.set_pass_label(*Seen.at(Seen.count()).Label);
      Progress.set_function(*Seen.at(Seen.count()).Function);
      Work.setProgress(Progress);
    }
    return Effect;
  };
  // The limit is for the passes, so the time that dumps take is on top of it.
  const double Limit = Work.Request.timeout_seconds();
  double InAll = How.PrintOptions.empty() ? Limit : 4 * Limit + 30;
  Exit = Work.run(Tool, InAll - CpuSeconds, Read, Limit);
  CpuSeconds += Exit.CpuSeconds;
  Seen.endProgram();
  // Even with no pass of the user's, these two show their verifiers.
  bool IsSilent =
      Program == "opt"
          ? How.Traces != Watch::Trace::Nothing && !Seen.HasStartedOptimizer
          : Program == "llc" && !Seen.HasStartedCodegen;
  if (IsSilent && Exit.succeeded() &&
      (Work.Request.codegen() || !outputs().empty()))
    Refusal = makeReason(v1::REASON_OTHER_PASS_MANAGER, {{"program", Program}});
  HasVerifiedEach &= !NeedsVerifier || Seen.PreloadVerifies;
}

std::vector<fs::path> Compilation::outputs() const {
  std::vector<fs::path> Files;
  for (const auto &Entry : fs::directory_iterator(Folder.path() / "output"))
    if (Entry.is_regular_file() && Entry.file_size() > 0)
      Files.push_back(Entry.path());
  std::ranges::sort(Files);
  return Files;
}

fs::path Compilation::remarks() const {
  return Folder.path() / "output/remarks";
}

std::string Compilation::readAsText(const fs::path &Output) const {
  std::string Content = readFile(Output);
  std::string Printed = Folder.path() / "output.ll";
  if (isBitcode(Content) && printModule(Work, Output, Printed).Succeeded)
    return readFile(Printed);
  return Content;
}

bool Compilation::succeeded() const {
  if (Refusal)
    return false;
  // A pass that calls exit(0) leaves no output.
  return Exit.WasCut == ToolExit::Cut::Stopped ||
         (Exit.succeeded() && !outputs().empty());
}

bool Compilation::isTraced() const {
  return Refusal || How.Traces == Watch::Trace::Everything ||
         (How.Traces == Watch::Trace::Optimizer && !Seen.HasStartedCodegen);
}

v1::RunResult Compilation::explain() const {
  v1::RunResult Result;
  if (Refusal)
    *Result.mutable_reason() = *Refusal;
  else
    Result = explainEnding(Seen, Exit, Work.Request, Program);
  for (v1::Failure &Failed : *Result.mutable_failures()) {
    Failed.mutable_finding()->set_twin(Twin);
    Failed.mutable_finding()->set_compiler(Work.Request.compiler());
  }
  return Result;
}

v1::Finding Compilation::site(unsigned Execution) const {
  v1::Finding Site = Seen.site(Execution);
  Site.set_twin(Twin);
  Site.set_compiler(Work.Request.compiler());
  return Site;
}

} // namespace passblame
