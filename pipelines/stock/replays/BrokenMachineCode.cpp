#include "pipelines/stock/replays/Replays.h"
#include "support/Findings.h"
#include "support/text/Excerpt.h"
#include "support/text/Reasons.h"
#include "support/text/Strings.h"

#include <fmt/format.h>

namespace passblame {

/// The executions since the last verifier that may have changed the function.
/// The last pass counts whatever it says.
static std::vector<unsigned> findSuspects(const Log &Seen,
                                          const v1::Failure &Failed) {
  std::vector<unsigned> Suspects;
  for (unsigned Number = lastEndedAt(Failed.window().last());
       Number > lastEndedAt(Failed.window().first()); --Number) {
    const Execution &Each = Seen.at(Number);
    v1::ListedPass Pass = Seen.Names.find(Each.Stage, *Each.Label);
    bool IsInReach = Each.Reach == v1::REACH_MODULE ||
                     *Each.Function == Failed.finding().function();
    if (IsInReach && Pass.on_machine_code() && !Pass.is_analysis() &&
        (Each.ReportsChange || Suspects.empty()))
      Suspects.insert(Suspects.begin(), Number);
  }
  return Suspects;
}

/// Ends the pipeline after \p Suspect, which brings the next verifier there.
/// Nothing if that does not tell.
static std::optional<bool> isBrokenAfter(const Replayer &Replay,
                                         const v1::Finding &Suspect,
                                         const v1::Finding &Alarm) {
  if (Suspect.pass().empty())
    return std::nullopt;
  std::unique_ptr<Compilation> Run = Replay.compile(
      {.VerifiesMachineCode = true,
       .WritesText = true,
       .CodegenOptions = {fmt::format("-stop-after={},{}", Suspect.pass(),
                                      Suspect.instance())}});
  auto Valid = Run->Seen.MachineCodeValidAt.find(Alarm.function());
  if (Valid != Run->Seen.MachineCodeValidAt.end() &&
      *Run->Seen.at(Valid->second).Label == Suspect.pass_label())
    return false;
  if (Run->succeeded())
    return std::nullopt;
  v1::RunResult Result = Run->explain();
  if (Result.failures().empty() ||
      Result.failures(0).finding().function() != Alarm.function())
    return std::nullopt;
  // Code need not be valid there, so only the same complaint counts.
  return firstLine(Result.failures(0).finding().message()) ==
         firstLine(Alarm.message());
}

v1::RunResult findBrokenMachineCode(const Replayer &Replay,
                                    const v1::Failure &Alarm) {
  std::unique_ptr<Compilation> Run =
      Replay.compile({.VerifiesMachineCode = true});
  if (Run->succeeded())
    return resultOf(*Run, {});
  v1::RunResult Result = Run->explain();
  if (Result.failures().empty() ||
      Result.failures(0).finding().kind() != Alarm.finding().kind())
    return Result;

  v1::Finding &Found = *Result.mutable_failures(0)->mutable_finding();
  std::vector<unsigned> Suspects = findSuspects(Run->Seen, Result.failures(0));
  for (unsigned Number : Suspects) {
    v1::Finding Site = Run->site(Number);
    std::optional<bool> IsGuilty =
        Number == Suspects.back() ? true : isBrokenAfter(Replay, Site, Found);
    if (!IsGuilty)
      break;
    if (!*IsGuilty)
      continue;
    Site.set_function(Found.function());
    Site.set_kind(Found.kind());
    Site.set_message(Found.message());
    *Site.mutable_stack() = Found.stack();
    if (!Site.pass().empty())
      Site.set_diff(diffFunction(dumpAround(Replay, Site), Site.function()));
    Found = Site;
    return Result;
  }

  std::vector<std::string> Names;
  Names.reserve(Suspects.size());
  for (unsigned Number : Suspects)
    Names.push_back(passName(Run->site(Number)));
  return endedBy(makeReason(v1::REASON_SEVERAL_SUSPECTS,
                            {{"function", Found.function()},
                             {"passes", join(Names)},
                             {"detail", firstLine(Found.message())}}));
}

} // namespace passblame
