#include "pipelines/stock/StockRunner.h"

#include "pipelines/blame/LineReaders.h"
#include "pipelines/blame/variance/RunPair.h"
#include "pipelines/stock/Modules.h"
#include "pipelines/stock/compilers/OptAndLlc.h"
#include "pipelines/stock/measuring/Measure.h"
#include "pipelines/stock/replays/Traces.h"
#include "pipelines/stock/text/Code.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <fmt/format.h>
#include <future>
#include <random>

namespace passblame {

bool StockRunner::supports(v1::Check Check) const {
  return Check == v1::CHECK_VERIFY || Check == v1::CHECK_WRONG_CODE ||
         (Check == v1::CHECK_DEBUG_VARIANCE && Forms.canBeMade());
}

bool StockRunner::can(Ability Wanted) const {
  // The preloaded library counts the executions of one module.
  return Wanted == Ability::StripInOptimizer &&
         !Work.Tools.llvmLibrary().empty() &&
         (Work.Kind == &compiler::Opt || Work.Kind == &compiler::Clang);
}

v1::RunResult StockRunner::run(const v1::RunSpec &Spec) {
  Replayer Replay{Work, Forms, Spec.variant()};
  if (Spec.variant().only_subtargets())
    return setUpTarget();
  if (DumpJudge::isNeededFor(Spec))
    return Judge.run(Spec);
  if (Spec.inquiry().has_measure())
    return measure(Replay, Spec);
  if (Spec.has_inquiry())
    return answerInquiry(Replay, Spec);
  if (!Spec.focus().empty())
    return lookAtFocus(Spec);
  if (!Spec.record().traces() && Spec.record().snapshots().empty())
    return runPipeline(Spec);

  v1::RunResult Result = traceFunctions(Replay, Spec);
  std::scoped_lock Lock(Mutex);
  return Traced[Spec.variant().SerializeAsString()] = Result;
}

static void addLineReaders(const Compilation &Run, v1::RunResult &Result) {
  std::map<const std::string *, bool> ReadsLines;
  for (unsigned Number = 1; Number <= Run.Seen.count(); ++Number) {
    const std::string *Label = Run.Seen.at(Number).Label;
    auto [Known, IsNew] = ReadsLines.try_emplace(Label);
    if (IsNew)
      Known->second =
          readsLines(Run.Seen.Names.find(v1::TOOL_OPT, *Label).pass());
    if (Known->second)
      *Result.add_line_readers() = Run.site(Number);
  }
}

v1::RunResult StockRunner::runPipeline(const v1::RunSpec &Spec,
                                       const Words &Environment) {
  Replayer Replay{Work, Forms, Spec.variant()};
  Watch How{.VerifiesEach = Spec.verify().ir(),
            .VerifiesMachineCode = Spec.verify().machine_code(),
            .WritesText = Spec.record().output_hashes(),
            .Environment = Environment};
  // Most runs succeed, and need no trace. The first counts the executions.
  bool IsFirst = !How.VerifiesEach && !How.WritesText;
  bool NeedsTrace = IsFirst || HasLineReaders || Spec.variant().strip_before();
  How.Traces = NeedsTrace ? Watch::Trace::Optimizer : Watch::Trace::Nothing;
  std::unique_ptr<Compilation> Run = Replay.compile(How);
  if (!Run->succeeded()) {
    if (Run->Seen.Said.isDying() &&
        contains(Run->Seen.Said.Death[0], "ERROR: "))
      HasSeenFatalError = true;
    return Run->isTraced() ? Run->explain() : locate(Replay, How, *Run);
  }

  v1::RunResult Result = resultOf(*Run, Spec.record());
  if (can(Ability::StripInOptimizer))
    addLineReaders(*Run, Result);
  if (!Result.line_readers().empty())
    HasLineReaders = true;
  if (!Run->HasVerifiedEach)
    *Result.add_doubts() = makeReason(v1::REASON_VERIFIES_ONLY_AT_END,
                                      {{"program", Run->Program}});
  return Result;
}

/// Makes a run that has failed again, with the trace that says where.
v1::RunResult StockRunner::locate(const Replayer &Replay, Watch How,
                                  const Compilation &Untraced) {
  auto WasIn = [&](const std::string &Label) {
    return std::ranges::any_of(Untraced.Seen.Said.Death, [&](const auto &Line) {
      return contains(Line, "Running pass") && contains(Line, Label);
    });
  };
  How.Traces = Watch::Trace::Everything;
  // Broken machine code may be the cause, unless there was none yet.
  How.VerifiesMachineCode |= !WasIn("Instruction Selection");
  std::unique_ptr<Compilation> Run = Replay.compile(How);
  if (Run->succeeded())
    return endedBy(makeReason(v1::REASON_FAILURE_DID_NOT_REPEAT,
                              {{"kind", "crash"},
                               {"pass", Untraced.Program},
                               {"detail", "it did not fail with a trace"}}));

  // If both runs have died in the same machine pass, a third would add nothing.
  v1::RunResult Result = Run->explain();
  if (Result.failures().empty())
    return Result;
  const v1::Finding &Found = Result.failures(0).finding();
  bool IsSame = WasIn("'" + Found.pass_label() + "'") &&
                Run->Exit.WasCut == Untraced.Exit.WasCut &&
                Run->Exit.Signal == Untraced.Exit.Signal;
  if (std::scoped_lock Lock(Mutex);
      IsSame &&
      Run->Seen.Names.find(Found.stage(), Found.pass_label()).on_machine_code())
    Crashes[Found.twin()] = Result;
  return Result;
}

v1::RunResult StockRunner::lookAtFocus(const v1::RunSpec &Spec) {
  Replayer Replay{Work, Forms, Spec.variant()};
  const v1::Twin Twin = Spec.variant().twin();
  const v1::Failure &Focus = Spec.focus(0);
  switch (Focus.finding().kind()) {
  case v1::FINDING_KIND_MACHINE_VERIFIER:
    return findBrokenMachineCode(Replay, Focus);
  case v1::FINDING_KIND_VERIFIER:
    // The method narrows its window step by step. This finds the end at once.
    if (!Breaks.contains(Twin))
      Breaks[Twin] = findBrokenIR(Replay, Focus);
    return Breaks[Twin];
  default:
    if (Crashes.contains(Twin))
      return Crashes[Twin];
    return repeatCrash(Replay, Focus.finding(), isBeforePass(Spec.stop_at()));
  }
}

/// A target refuses a CPU or a feature with a fatal error, in whichever pass
/// first asks about it. So this runs a pass that does little else.
v1::RunResult StockRunner::setUpTarget() {
  Words Line{Work.Tools.find("opt"), "-passes=partially-inline-libcalls",
             "-disable-output", Work.ModuleName};
  if (!HasSeenFatalError || Line[0].empty())
    return {};
  append(Line, targetOptions(Work.Arguments));
  for (const std::string &Printed : Work.runHelper(Line).Lines)
    if (std::string_view Error = Printed; consume(Error, "LLVM ERROR: "))
      return endedBy(makeReason(
          v1::REASON_TARGET_SETUP_FAILS,
          {{"target", "the target"}, {"detail", std::string(Error)}}));
  return {};
}

std::array<v1::RunResult, 2>
StockRunner::runBoth(const std::array<v1::RunSpec, 2> &Specs) {
  auto Second = std::async(Work.Task.has_spare_core() ? std::launch::async
                                                      : std::launch::deferred,
                           [&] { return run(Specs[1]); });
  std::array<v1::RunResult, 2> Results{run(Specs[0]), Second.get()};
  // Printing a module and reading it again should change nothing, but it can.
  // That must not pass for an effect of debug info.
  if (hasOutput(Results[0]) && hasOutput(Results[1]) &&
      !differingOutputs(Results[0], Results[1]).empty() && Forms.printBoth())
    for (int Side : {0, 1}) {
      v1::RunSpec Again = outputReplayOf(Specs[Side]);
      if (v1::RunResult Printed = run(Again); hasOutput(Printed))
        Results[Side].mutable_output_hashes()->swap(
            *Printed.mutable_output_hashes());
    }
  return Results;
}

v1::RunResult StockRunner::runFresh(const v1::RunSpec &Spec) {
  // Each run is a new process. These settings change the order of addresses in
  // its heap too.
  std::random_device Random;
  v1::RunResult Fresh = runPipeline(
      outputReplayOf(Spec),
      {fmt::format("GLIBC_TUNABLES=glibc.malloc.tcache_count={}:"
                   "glibc.malloc.mxfast={}:glibc.malloc.mmap_threshold={}",
                   Random() % 20, Random() % 128, 4096 << Random() % 6)});
  if (!hasOutput(Fresh))
    return Fresh;
  // Dumps are slow, so they are made only for a run that may differ.
  v1::RunResult Usual = Traced[Spec.variant().SerializeAsString()];
  if (Spec.record().traces() && differingOutputs(Fresh, Usual).empty())
    return Usual;
  v1::RunResult Dumped = traceFunctions({Work, Forms, Spec.variant()}, Spec);
  bool DiffersToo = !differingOutputs(Dumped, Usual).empty();
  return DiffersToo || !Spec.record().traces() ? Dumped : Fresh;
}

Runner::OutputComparison
StockRunner::compareWithFile(const std::string &Name,
                             const std::string &Output) {
  std::array Texts{readFile(Work.sideFile(Name)), Output};
  if (Texts[0] == Texts[1])
    return {};
  Scratch Folder(Work.scratch());
  for (std::string &Text : Texts) {
    if (isBitcode(Text)) {
      writeFile(Folder.path() / "output.bc", Text);
      if (!printModule(Work, Folder.path() / "output.bc",
                       Folder.path() / "output.ll")
               .Succeeded)
        return {.Error = "its bitcode cannot be read"};
      Text = readFile(Folder.path() / "output.ll");
    }
    if (contains(Text, {"\0", 1}))
      return {"object file"};
  }
  CodeMap Own = readOutput(Texts[0]), Replayed = readOutput(Texts[1]);
  for (const auto &[Function, Part] : Own)
    if (Replayed[Function].Hash != Part.Hash)
      return {Function.empty() ? "globals" : "function " + Function};
  return {Own.size() == Replayed.size() ? "" : "list of functions"};
}

} // namespace passblame
