#include "pipelines/blame/failures/Confirm.h"

#include "pipelines/blame/Symptom.h"
#include "support/text/EnumNames.h"
#include "support/text/Excerpt.h"

namespace passblame {

bool isSameFailure(const v1::Finding &A, const v1::Finding &B) {
  // A run may have a failure in each of thousands of functions, and a symptom
  // takes time to work out.
  return A.function() == B.function() &&
         isSameBug(Symptom(A), Symptom(B), Across::Runs);
}

Facts factsOf(const v1::Finding &Failure) {
  return {{"kind", spell(Failure.kind())},
          {"twin", spell(Failure.twin())},
          {"pass", Failure.pass_label()},
          {"function", Failure.function()},
          {"detail", firstLine(Failure.message())}};
}

static v1::Reason notConfirmed(const v1::Failure &Failed,
                               const v1::RunResult &LastReplay) {
  v1::ReasonCode Code = LastReplay.has_reason()
                            ? v1::REASON_CONFIRMATION_ENDS_EARLY
                            : v1::REASON_FAILURE_DID_NOT_REPEAT;
  return makeReason(Code, factsOf(Failed.finding()), LastReplay.reason());
}

static v1::RunSpec numberedReplayOf(const Run &Original) {
  v1::RunSpec Spec = replayOf(Original.Spec);
  Spec.set_numbers_passes(true);
  return Spec;
}

/// The window of \p Failed has become as narrow as it can.
static Confirmation blameLastStep(v1::Failure Failed, const std::string &Diff) {
  v1::Finding &Guilty = *Failed.mutable_finding();
  if (!Guilty.pass_label().empty()) {
    Guilty.set_diff(Diff);
    return Guilty;
  }
  unsigned Previous = lastEndedAt(Failed.window().last());
  return makeReason(v1::REASON_BREAK_BETWEEN_PASSES,
                    {{"previous", std::to_string(Previous)},
                     {"next", std::to_string(Previous + 1)},
                     {"detail", Guilty.message()}});
}

Confirmation confirmBrokenIR(Investigation &Inv, const Run &Original,
                             v1::Failure Failed) {
  // Most often the pass that has just run did it.
  unsigned Alarm = Failed.window().last();
  Failed.mutable_window()->set_first(Alarm == 0 ? 0 : Alarm - 1);

  constexpr int MaxReplays = 16, MaxMisses = 2;
  for (int Replays = 0, Misses = 0; Replays < MaxReplays; ++Replays) {
    const v1::Window Window = Failed.window();
    v1::RunSpec Spec = numberedReplayOf(Original);
    *Spec.mutable_verify()->mutable_window() = Window;
    Spec.set_stop_at(Window.last());
    *Spec.add_focus() = Failed;
    v1::RunResult Result = Inv.Runs.run(Spec);
    if (Result.failures().empty() || !isBrokenIR(Result.failures(0))) {
      if (++Misses == MaxMisses || Result.has_reason())
        return notConfirmed(Failed, Result);
      continue;
    }

    const v1::Failure &Again = Result.failures(0);
    if (Again.window().last() == 0)
      return makeReason(v1::REASON_TWIN_IS_INVALID,
                        {{"twin", spell(Original.twin())},
                         {"detail", Again.finding().message()}});
    bool IsOneStep = Window.first() + 1 == Window.last() &&
                     Again.window().last() == Window.last();
    // The diff is that of the function in focus.
    bool WasInFocus = Again.finding().function() == Failed.finding().function();
    if (IsOneStep && WasInFocus)
      return blameLastStep(Again, Result.diff());
    Failed = Again;
  }
  return makeReason(v1::REASON_FAILURE_MOVES, factsOf(Failed.finding()));
}

/// The pass has failed twice on a valid module. That may still not be its
/// fault.
static Confirmation blameRepeatedCrash(const v1::Request &Request,
                                       const v1::RunResult &Replay) {
  const v1::Finding &Crash = Replay.failures(0).finding();
  // The pipeline's own verifier only brings the news.
  if (Crash.pass() == "verify")
    return makeReason(v1::REASON_BREAK_WITHOUT_PASS,
                      {{"detail", Crash.message()}});
  // If the module is simply too large, any pass may need the last megabyte.
  if (Crash.kind() == v1::FINDING_KIND_OUT_OF_MEMORY &&
      Replay.resident_mib() > Request.memory_limit_mib() / 2)
    return makeReason(v1::REASON_RUN_NEEDS_MEMORY,
                      {{"mib", std::to_string(Request.memory_limit_mib())}});
  return Crash;
}

Confirmation confirmCrash(Investigation &Inv, const Run &Original,
                          const v1::Failure &Failed, bool IsInBothTwins) {
  v1::Finding Seen = Failed.finding();
  if (!Inv.isThorough() && Seen.pass() != "verify")
    return Seen;

  // Verify the module that the pass gets.
  unsigned Boundary = Failed.window().last();
  v1::RunSpec Spec = numberedReplayOf(Original);
  Spec.mutable_verify()->mutable_window()->set_first(Boundary);
  Spec.mutable_verify()->mutable_window()->set_last(Boundary);
  // Both twins have used up the time limit, so a third wait would prove no
  // more.
  bool IsHang = Seen.kind() == v1::FINDING_KIND_HANG;
  bool SkipsPass = IsHang && IsInBothTwins && isBeforePass(Boundary) &&
                   Seen.stage() == v1::TOOL_OPT;
  Spec.set_stop_at(SkipsPass ? Boundary : Boundary + 1);
  *Spec.add_focus() = Failed;

  v1::RunResult Result;
  for (int Tries = IsHang ? 1 : 3; Tries > 0; --Tries) {
    Result = Inv.Runs.run(Spec);
    if (Result.failures().empty()) {
      if (!SkipsPass || !Result.finished())
        continue;
      Seen.MergeFrom(Result.reached());
      return Seen;
    }
    const v1::Failure &Again = Result.failures(0);
    if (isBrokenIR(Again))
      return confirmBrokenIR(Inv, Original, Again);
    if (isSameFailure(Again.finding(), Seen) &&
        Again.window().last() == Boundary)
      return blameRepeatedCrash(Inv.Request, Result);
  }
  return notConfirmed(Failed, Result);
}

/// The failure of \p Replay that repeats \p Failed, if it has one.
static const v1::Finding *findRepeat(const v1::RunResult &Replay,
                                     const v1::Failure &Failed) {
  const v1::Finding &Seen = Failed.finding();
  for (const v1::Failure &Other : Replay.failures()) {
    const v1::Finding &Again = Other.finding();
    // With a stack, it is the verifier that has crashed.
    if (isBrokenMachineCode(Other) && Again.function() == Seen.function() &&
        Again.stack().empty() == Seen.stack().empty())
      return &Again;
  }
  return nullptr;
}

std::vector<Confirmation>
confirmBrokenMachineCode(Investigation &Inv, const Run &Original,
                         std::vector<v1::Failure> Pending) {
  std::vector<Confirmation> Results;
  // Several passes can run between two of the verifier's checkpoints, so the
  // first replay looks after each. The verifier can crash on code that is not
  // meant to be valid yet, so the second looks only at the last of them.
  for (bool LooksAfterEachPass : {true, false}) {
    if (Pending.empty())
      break;
    v1::RunSpec Spec = numberedReplayOf(Original);
    Spec.mutable_verify()->set_machine_code(true);
    Spec.mutable_verify()->set_exhaustive(Original.Spec.verify().exhaustive());
    for (v1::Failure Failed : Pending) {
      unsigned LastPass = lastEndedAt(Failed.window().last());
      if (!LooksAfterEachPass)
        Failed.mutable_window()->set_first(boundaryAfter(LastPass - 1));
      *Spec.add_focus() = Failed;
    }

    v1::RunResult Replay = Inv.Runs.run(Spec);
    for (v1::Failure &Failed : std::exchange(Pending, {})) {
      if (const v1::Finding *Again = findRepeat(Replay, Failed))
        Results.emplace_back(*Again);
      else
        Pending.push_back(std::move(Failed));
    }
  }
  for (const v1::Failure &Failed : Pending)
    Results.emplace_back(notConfirmed(Failed, {}));
  return Results;
}

} // namespace passblame
