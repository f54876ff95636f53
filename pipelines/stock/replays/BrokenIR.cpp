// -verify-each looks only at what the last pass was meant to change, and the
// code generator verifies only at its ends. So a verifier raises the alarm, and
// the dumps on both sides of a pass prove its guilt.

#include "pipelines/stock/Modules.h"
#include "pipelines/stock/replays/Replays.h"
#include "pipelines/stock/text/Code.h"
#include "support/text/Reasons.h"
#include "support/text/Views.h"

namespace passblame {

/// A verifier of the whole module does not say where it has found the fault,
/// but it quotes instructions.
static std::string findFunction(const std::string &Message,
                                const Surroundings &Dumps) {
  std::vector<std::string> Changed = changedFunctions(Dumps);
  for (std::string_view Line : split(after(Message, "\n"))) {
    std::string_view Quoted = before(before(Line, ", !"), " #");
    std::vector<std::string> Having;
    for (const auto &[Name, Text] : splitFunctions(Dumps.After))
      if (Line.starts_with("  ") && contains(Text, Quoted))
        Having.push_back(Name);
    if (Having.size() == 1)
      return Having[0];
    if (auto Both = std::ranges::find_first_of(Having, Changed);
        Both != Having.end())
      return *Both;
  }
  return Changed.size() == 1 ? Changed[0] : "";
}

/// \p Alarm has the verifier's message, and the function if that is known.
static v1::RunResult blamePass(unsigned Number, const Surroundings &Dumps,
                               const v1::Finding &Alarm) {
  v1::RunResult Result;
  v1::Failure &Failed = *Result.add_failures();
  v1::Finding &Guilty = *Failed.mutable_finding() = Dumps.Run->site(Number);
  Guilty.set_kind(v1::FINDING_KIND_VERIFIER);
  Guilty.set_message(Alarm.message());
  *Guilty.mutable_stack() = Alarm.stack();
  Guilty.set_function(Alarm.function().empty()
                          ? findFunction(Alarm.message(), Dumps)
                          : Alarm.function());
  Failed.mutable_window()->set_first(boundaryBefore(Number));
  Failed.mutable_window()->set_last(boundaryAfter(Number));
  Result.set_diff(diffFunction(Dumps, Guilty.function()));
  return Result;
}

static Validity verifyDump(const Replayer &Replay, const std::string &Dump) {
  return Dump.empty() ? Validity() : verifyModule(Replay.Work, Dump);
}

/// Searches the executions of \p Run up to \p Last. Without \p HasAlarm, only a
/// dump has shown the fault, and one that cannot be read proves nothing.
static v1::RunResult search(const Replayer &Replay, const Compilation &Run,
                            unsigned Last, v1::Finding Alarm, bool HasAlarm) {
  std::vector<unsigned> Numbers;
  for (unsigned Number = 1; Number <= Last; ++Number)
    if (const Execution &Each = Run.Seen.at(Number);
        Run.Seen.Names.hasIRDumps(Each.Stage, *Each.Label))
      Numbers.push_back(Number);
  auto First = std::ranges::partition_point(Numbers, [&](unsigned Number) {
    Validity After =
        verifyDump(Replay, dumpAround(Replay, Run.site(Number)).After);
    return After.Is == Validity::Valid || After.Is == Validity::Unknown;
  });

  if (First != Numbers.end()) {
    Surroundings Dumps = dumpAround(Replay, Run.site(*First));
    Validity After = verifyDump(Replay, Dumps.After);
    if (After.Is == Validity::Broken && !After.Message.empty()) {
      Alarm.Clear();
      Alarm.set_message(After.Message);
    }
    bool IsBroken = After.Is == Validity::Broken ||
                    (After.Is == Validity::Unreadable && HasAlarm);
    if (IsBroken && verifyDump(Replay, Dumps.Before).Is == Validity::Valid)
      return blamePass(*First, Dumps, Alarm);
  }
  return endedBy(
      makeReason(v1::REASON_BREAK_WITHOUT_PASS, {{"detail", Alarm.message()}}));
}

v1::RunResult findBrokenIR(const Replayer &Replay, const v1::Failure &Alarm) {
  // No pass after the alarm matters, but the verifier after it does.
  unsigned Last = lastEndedAt(Alarm.window().last());
  std::unique_ptr<Compilation> Run =
      Replay.compile({.VerifiesEach = true, .StopAfter = Last});
  if (Run->succeeded())
    return search(Replay, *Run, std::min(Last, Run->Seen.count()),
                  Alarm.finding(),
                  /*HasAlarm=*/false);
  v1::RunResult Again = Run->explain();
  if (Again.failures().empty() ||
      Again.failures(0).finding().kind() != v1::FINDING_KIND_VERIFIER)
    return Again;

  const v1::Finding &Seen = Again.failures(0).finding();
  if (Run->Seen.Now == Log::Phase::VerifyingLastPass) {
    Surroundings Dumps = dumpAround(Replay, Run->site(Seen.execution()));
    if (verifyDump(Replay, Dumps.Before).Is == Validity::Valid)
      return blamePass(Seen.execution(), Dumps, Seen);
  }
  return search(Replay, *Run, Seen.execution(), Seen, /*HasAlarm=*/true);
}

} // namespace passblame
