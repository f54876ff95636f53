#include "pipelines/blame/failures/Failures.h"

#include "pipelines/blame/Symptom.h"
#include "pipelines/linked/drivers/Rejection.h"
#include "support/text/EnumNames.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace passblame {

static bool isMachineFailure(const v1::Failure &Failed) {
  return Failed.finding().kind() == v1::FINDING_KIND_MACHINE_VERIFIER;
}

static bool isBrokenIR(const v1::Failure &Failed) {
  return Failed.finding().kind() == v1::FINDING_KIND_VERIFIER;
}

static bool isSameFailure(const v1::Finding &A, const v1::Finding &B) {
  return isSameBug(Symptom(A), Symptom(B), Across::Runs);
}

static std::string describe(const v1::Finding &Seen) {
  return formatv("{0} at {1}{2}{3} ({4})", spell(Seen.kind()),
                 Seen.pass_label(), Seen.function().empty() ? "" : " in ",
                 Seen.function(), StringRef(Seen.message()).split('\n').first);
}

static Error unconfirmed(const v1::Failure &Failed, const v1::RunResult &Last) {
  if (Last.verdict())
    return inconclusive("a replay of the " + describe(Failed.finding()) +
                        " ended early: " + Last.error());
  return inconclusive("a failure did not repeat: " +
                      describe(Failed.finding()));
}

/// The failures that broken code cannot have caused.
static std::vector<v1::Failure> independentFailures(const v1::RunResult &Run) {
  std::vector<v1::Failure> Kept;
  for (const v1::Failure &Failed : Run.failures()) {
    const std::string &Function = Failed.finding().function();
    if (any_of(Kept, [&](const v1::Failure &Earlier) {
          return isBrokenIR(Earlier) || Function.empty() ||
                 Earlier.finding().function() == Function;
        }))
      continue;
    Kept.push_back(Failed);
  }
  return Kept;
}

/// The same twin through the same pipeline, with no checks yet.
static v1::RunSpec replayOf(const Run &Original) {
  v1::RunSpec Spec;
  Spec.set_twin(Original.Spec.twin());
  Spec.set_detailed(true);
  Spec.set_plain_assembly(Original.Spec.plain_assembly());
  return Spec;
}

/// Narrows a window around the damage until one step is left: the whole module
/// is valid before it and broken after it.
static Expected<v1::Finding> pinDamage(const Run &Original, v1::Failure Failed,
                                       Runner &Runs) {
  // Most often the pass that has just run did it.
  unsigned Last = Failed.window().last();
  Failed.mutable_window()->set_first(Last - std::min(Last, 1U));

  constexpr int MaxReplays = 16;
  for (int Replays = 0, Misses = 0; Replays < MaxReplays; ++Replays) {
    const v1::Window Window = Failed.window();
    v1::RunSpec Spec = replayOf(Original);
    *Spec.mutable_window() = Window;
    Spec.set_stop_at(Window.last());
    *Spec.add_focus() = Failed;
    v1::RunResult Result = Runs.run(Spec);
    if (Result.failures().empty() || !isBrokenIR(Result.failures(0))) {
      if (++Misses == 2 || Result.verdict())
        return unconfirmed(Failed, Result);
      continue;
    }

    bool WasInFocus =
        Result.failures(0).finding().function() == Failed.finding().function();
    Failed = Result.failures(0);
    if (Failed.window().last() == 0)
      return inconclusive(
          "the " + spell(Spec.twin()) +
          " twin is invalid before any pass: " + Failed.finding().message());
    if (Window.first() + 1 != Window.last() ||
        Failed.window().last() != Window.last() || !WasInFocus)
      continue;
    if (Failed.finding().pass_label().empty())
      return inconclusive(formatv("the IR breaks between executions {0} and "
                                  "{1}, outside any pass: {2}",
                                  Window.last() / 2, Window.last() / 2 + 1,
                                  Failed.finding().message()));
    Failed.mutable_finding()->set_diff(Result.diff());
    return Failed.finding();
  }
  return inconclusive("a failure moves from run to run: " +
                      describe(Failed.finding()));
}

/// A pass is blamed for dying only if it dies again, on a valid module.
static Expected<v1::Finding> confirmDeath(const v1::Request &Request,
                                          const Run &Original,
                                          const v1::Failure &Failed,
                                          bool WasSeenTwice, Runner &Runs) {
  if (Request.hasty() && Failed.finding().pass() != "verify")
    return Failed.finding();
  unsigned Moment = Failed.window().last();
  v1::RunSpec Spec = replayOf(Original);
  Spec.mutable_window()->set_first(Moment);
  Spec.mutable_window()->set_last(Moment);
  // Both twins have sat out the time limit; a third wait would prove no more.
  bool IsHang = Failed.finding().kind() == v1::FINDING_KIND_HANG;
  bool StopsShort = IsHang && WasSeenTwice && Moment % 2 == 1 &&
                    Failed.finding().stage() == v1::TOOL_OPT;
  Spec.set_stop_at(StopsShort ? Moment : Moment + 1);

  v1::RunResult Result;
  for (int Tries = IsHang ? 1 : 3; Tries > 0; --Tries) {
    Result = Runs.run(Spec);
    if (Result.failures().empty() && StopsShort && Result.finished()) {
      v1::Finding Confirmed = Failed.finding();
      Confirmed.MergeFrom(Result.reached());
      return Confirmed;
    }
    if (Result.failures().empty())
      continue;
    const v1::Failure &Again = Result.failures(0);
    if (isBrokenIR(Again))
      return pinDamage(Original, Again, Runs);
    if (!isSameFailure(Again.finding(), Failed.finding()) ||
        Again.window().last() != Moment)
      continue;
    // The pipeline's own verifier only bears the news.
    if (Again.finding().pass() == "verify")
      return inconclusive(
          "the IR is broken, but no pass can be shown to break it: " +
          Again.finding().message());
    // In a module that is simply too large, any pass may be the last straw.
    if (Again.finding().kind() == v1::FINDING_KIND_OUT_OF_MEMORY &&
        Result.resident_mib() > Request.memory_limit_mib() / 2)
      return inconclusive(formatv("the run needs more than {0} MiB of memory, "
                                  "and no single pass was to blame; raise "
                                  "--memory-limit",
                                  Request.memory_limit_mib()));
    return Again.finding();
  }
  return unconfirmed(Failed, Result);
}

/// One replay confirms them all, and looks between the checkpoints.
static void confirmMachineFailures(const Run &Original,
                                   std::vector<v1::Failure> Pending,
                                   Runner &Runs, Outcome &Found) {
  for (bool LooksEarly : {true, false}) {
    if (Pending.empty())
      return;
    v1::RunSpec Spec = replayOf(Original);
    Spec.set_verify_machine_code(true);
    Spec.set_exhaustive(Original.Spec.exhaustive());
    for (v1::Failure Failed : Pending) {
      // The verifier can crash on code that is not meant to be valid yet.
      if (!LooksEarly)
        Failed.mutable_window()->set_first(Failed.window().last() - 2);
      *Spec.add_focus() = Failed;
    }
    v1::RunResult Result = Runs.run(Spec);
    erase_if(Pending, [&](const v1::Failure &Failed) {
      auto Again = find_if(Result.failures(), [&](const v1::Failure &Other) {
        return isMachineFailure(Other) &&
               Other.finding().function() == Failed.finding().function() &&
               Other.finding().stack().empty() ==
                   Failed.finding().stack().empty();
      });
      if (Again == Result.failures().end())
        return false;
      Found.Findings.push_back(Again->finding());
      return true;
    });
  }
  for (const v1::Failure &Failed : Pending)
    Found.Doubts.push_back(toString(unconfirmed(Failed, {})));
}

static void blameTwin(const v1::Request &Request, const Run &Twin,
                      ArrayRef<Run> Later, Runner &Runs, Outcome &Found) {
  std::vector<v1::Failure> Machine;
  for (const v1::Failure &Failed : independentFailures(Twin.Result)) {
    auto IsThis = [&](const v1::Finding &Other) {
      return isSameFailure(Other, Failed.finding());
    };
    if (auto Known = find_if(Found.Findings, IsThis);
        Known != Found.Findings.end()) {
      Known->set_twin(v1::TWIN_BOTH);
    } else if (Failed.finding().pass_label().empty() &&
               isMachineFailure(Failed)) {
      Found.Doubts.push_back(
          "the " + spell(Twin.Spec.twin()) + " twin of " +
          Failed.finding().function() +
          " is invalid before any pass: " + Failed.finding().message());
    } else if (isMachineFailure(Failed)) {
      if (Machine.size() <= MaxFindings)
        Machine.push_back(Failed);
    } else {
      bool WasSeenTwice = any_of(Later, [&](const Run &Other) {
        return any_of(Other.Result.failures(), [&](const v1::Failure &F) {
          return IsThis(F.finding());
        });
      });
      Expected<v1::Finding> Confirmed =
          isBrokenIR(Failed)
              ? pinDamage(Twin, Failed, Runs)
              : confirmDeath(Request, Twin, Failed, WasSeenTwice, Runs);
      if (Confirmed)
        Found.Findings.push_back(std::move(*Confirmed));
      else
        Found.Doubts.push_back(toString(Confirmed.takeError()));
    }
  }
  confirmMachineFailures(Twin, std::move(Machine), Runs, Found);
}

void blameFailures(const v1::Request &Request, ArrayRef<Run> Twins,
                   Runner &Runs, Outcome &Found) {
  Outcome Own;
  for (auto [Index, Twin] : enumerate(Twins))
    blameTwin(Request, Twin, Twins.drop_front(Index + 1), Runs, Own);

  // A function gets one failure.
  std::vector<v1::Finding> Kept;
  for (v1::Finding &Next : Own.Findings) {
    auto Earlier = find_if(Kept, [&](const v1::Finding &Other) {
      return Other.function() == Next.function();
    });
    if (Earlier == Kept.end())
      Kept.push_back(std::move(Next));
    else if (isSameFailure(*Earlier, Next))
      Earlier->set_twin(v1::TWIN_BOTH);
    else
      Own.Doubts.push_back("the " + spell(Next.twin()) +
                           " twin fails in another way: " + describe(Next));
  }
  append_range(Found.Findings, Kept);
  append_range(Found.Doubts, Own.Doubts);
}

void blameFurtherFailures(const v1::Request &Request, const Run &Further,
                          ArrayRef<Run> Twins, Runner &Runs, Outcome &Found) {
  Run Unseen{Further.Spec};
  for (const v1::Failure &Failed : independentFailures(Further.Result)) {
    auto IsThis = [&](const v1::Failure &Other) {
      return isSameFailure(Other.finding(), Failed.finding());
    };
    if (none_of(Twins, [&](const Run &Twin) {
          return any_of(Twin.Result.failures(), IsThis);
        }))
      *Unseen.Result.add_failures() = Failed;
  }
  blameFailures(Request, Unseen, Runs, Found);
}

} // namespace passblame
