#include "pipelines/stock/Modules.h"
#include "pipelines/stock/replays/Replays.h"
#include "support/text/Reasons.h"

namespace passblame {

/// Returns the module that the execution \p Number of \p Run has got. LLVM has
/// no dumps for it, so this takes the one after the last pass that has. Empty
/// if there is none, as then the compiler has verified its input.
static std::string moduleAfterEarlierPass(const Replayer &Replay,
                                          const Compilation &Run,
                                          unsigned Number) {
  while (--Number > 0)
    if (const Execution &Earlier = Run.Seen.at(Number);
        Run.Seen.Names.hasIRDumps(Earlier.Stage, *Earlier.Label))
      return dumpAround(Replay, Run.site(Number)).After;
  return "";
}

v1::RunResult repeatCrash(const Replayer &Replay, const v1::Finding &Crash,
                          bool SkipsPass) {
  const unsigned Number = Crash.execution();
  PassNames Names = Replay.Work.names();
  Watch How{.StopAfter = SkipsPass ? Number - 1 : UINT32_MAX};
  bool HasDumps = Names.hasIRDumps(Crash.stage(), Crash.pass_label());
  How.VerifiesMachineCode =
      Names.find(Crash.stage(), Crash.pass_label()).on_machine_code();
  Surroundings Dumps = HasDumps ? dumpAround(Replay, Crash, How)
                                : Surroundings{Replay.compile(How)};

  const Compilation &Run = *Dumps.Run;
  v1::RunResult Result = Run.succeeded() ? resultOf(Run, {}) : Run.explain();
  bool HasReached =
      SkipsPass ? Run.Seen.count() >= Number
                : !Result.failures().empty() &&
                      Result.failures(0).finding().execution() == Number;
  // The verifiers inside the run have seen what a machine pass gets.
  if (!HasReached || How.VerifiesMachineCode)
    return Result;
  *Result.mutable_reached() = Run.site(Number);
  if (!HasDumps) {
    Dumps.Before = moduleAfterEarlierPass(Replay, Run, Number);
    if (Dumps.Before.empty())
      return Result;
  }

  Validity Module =
      Dumps.Before.empty()
          ? Validity{Validity::Unknown, "LLVM prints no dump of it"}
          : verifyModule(Replay.Work, Dumps.Before);
  if (Module.Is == Validity::Valid)
    return Result;
  if (Module.Is == Validity::Unknown)
    return endedBy(
        makeReason(v1::REASON_CANNOT_READ_DUMP,
                   {{"pass", Crash.pass_label()}, {"detail", Module.Message}}));

  v1::RunResult Broken;
  v1::Failure &Alarm = *Broken.add_failures();
  Alarm.mutable_finding()->set_kind(v1::FINDING_KIND_VERIFIER);
  Alarm.mutable_finding()->set_message(Module.Message);
  Alarm.mutable_window()->set_last(boundaryBefore(Number));
  return Broken;
}

} // namespace passblame
