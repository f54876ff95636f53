#include "pipelines/blame/variance/RootDifferences.h"

#include "pipelines/blame/Diff.h"
#include "pipelines/blame/LineReaders.h"
#include "pipelines/blame/Verdict.h"
#include "pipelines/blame/variance/Divergence.h"
#include "pipelines/blame/variance/HiddenCause.h"
#include "support/Findings.h"

#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace passblame {

Names differingOutputs(const v1::RunResult &A, const v1::RunResult &B) {
  Names Differing;
  for (auto [One, Other] : {std::pair{&A, &B}, {&B, &A}})
    for (const auto &[Function, Hash] : One->finals())
      if (!Other->finals().contains(Function) ||
          Other->finals().at(Function) != Hash)
        Differing.insert(Function);
  // Data and declarations follow the code that uses them.
  if (Differing.size() > 1)
    Differing.erase("");
  return Differing;
}

static std::string subjectName(const std::string &Function) {
  return Function.empty() ? "the module's globals" : Function;
}

v1::RunSpec outputReplayOf(const v1::RunSpec &Original) {
  v1::RunSpec Spec;
  Spec.set_twin(Original.twin());
  Spec.set_strip_before(Original.strip_before());
  Spec.set_plain_assembly(Original.plain_assembly());
  Spec.set_summarize(true);
  return Spec;
}

static v1::Point *addSnapshot(v1::RunSpec &Spec, const Divergence &At,
                              int Run) {
  v1::Point *Wanted = Spec.add_snapshots();
  Wanted->set_execution(At.Start[Run]);
  Wanted->set_function(At.Function);
  return Wanted;
}

static const v1::Snapshot &snapshot(const v1::RunResult &Result,
                                    const Divergence &At, int Run) {
  for (const v1::Snapshot &Taken : Result.snapshots())
    if (Taken.point().function() == At.Function &&
        Taken.point().execution() == At.Start[Run])
      return Taken;
  return v1::Snapshot::default_instance();
}

namespace {

/// Two runs whose outputs differ: the twins, or one twin against itself in a
/// fresh process.
class Comparison {
public:
  Comparison(Run Left, Run Right, Runner &Runs, Outcome &Found)
      : Sides{std::move(Left), std::move(Right)}, Runs(Runs), Found(Found) {}

  void blame(const Names &Differing) {
    Names Watched = findOrigins(Differing);
    // A pass changed a function outside its unit: see which.
    for (int Rounds = 0; Rounds < 3 && !Watched.empty() && areTwins();
         ++Rounds) {
      for (Run &Side : Sides)
        Side.Spec.mutable_watch()->Add(Watched.begin(), Watched.end());
      auto [Left, Right] = Runs.runBoth({Sides[0].Spec, Sides[1].Spec});
      Sides[0].Result = std::move(Left);
      Sides[1].Result = std::move(Right);
      Watched = findOrigins(Differing);
    }
    for (const std::string &Function : Unexplained)
      Found.Doubts.push_back(
          "the output for " + subjectName(Function) +
          (areTwins() ? " depends on debug info" : " differs from run to run") +
          ", but no pass can be shown to start the difference");
    describeOrigins();
  }

private:
  struct Origin {
    Divergence At;
    /// All of its function's, which may have ended again.
    std::vector<Divergence> Stretches;
    Names Affected;
  };

  bool areTwins() const {
    return Sides[0].Spec.twin() != Sides[1].Spec.twin() ||
           Sides[0].Spec.strip_before() != Sides[1].Spec.strip_before();
  }

  std::array<v1::RunSpec, 2>
  replays(function_ref<void(v1::RunSpec &, int Side)> Adjust) const {
    std::array Specs{outputReplayOf(Sides[0].Spec),
                     outputReplayOf(Sides[1].Spec)};
    for (int Side : {0, 1})
      Adjust(Specs[Side], Side);
    return Specs;
  }

  bool hasFinding(const std::string &Function) const {
    return any_of(Found.Findings, [&](const v1::Finding &Other) {
      return Other.function() == Function;
    });
  }

  /// Takes the debug info away just before the pass. If the twins then agree
  /// after it, the pass itself looks at debug info.
  bool dependsOnDebugInfo(const Divergence &At) {
    if (!areTwins() || At.Function.empty() || !At.HasStart[0] ||
        !At.HasStart[1] || At.Reach == v1::REACH_UNKNOWN)
      return false;
    // One difference can be inlined into hundreds of callers.
    constexpr unsigned MaxExperiments = 8;
    if (At.Reach != v1::REACH_FUNCTION && ++Experiments > MaxExperiments)
      return false;
    auto [Left, Right] = Runs.runBoth(replays([&](v1::RunSpec &Spec, int Side) {
      addSnapshot(Spec, At, Side);
      if (!Spec.strip_before() || At.Start[Side] < Spec.strip_before())
        Spec.set_strip_before(At.Start[Side]);
      Spec.set_stop_at(2 * At.Start[Side]);
    }));
    return Left.finished() && Right.finished() &&
           snapshot(Left, At, 0).fingerprint() ==
               snapshot(Right, At, 1).fingerprint();
  }

  /// Returns the functions whose origin needs a closer look.
  Names findOrigins(const Names &Differing) {
    TracePair Traces(Sides[0].Result, Sides[1].Result);
    Names Watched;
    Origins.clear();
    Unexplained.clear();
    Experiments = 0;
    for (const std::string &Function : Differing) {
      std::optional<Divergence> At = Traces.lastingDivergence(Function);
      while (At && !hasFinding(At->Function)) {
        if (At->Reach == v1::REACH_UNKNOWN &&
            !is_contained(Sides[0].Spec.watch(), At->Function))
          Watched.insert(At->Function);
        std::optional<Divergence> Source = Traces.possibleSource(*At);
        if (!Source || dependsOnDebugInfo(*At))
          break;
        At = Source;
      }
      if (At && hasFinding(At->Function))
        continue;
      if (!At || At->Reach == v1::REACH_UNKNOWN) {
        Unexplained.insert(Function);
        continue;
      }
      Origin &Known =
          Origins
              .try_emplace({At->Function, At->Start},
                           Origin{*At, Traces.stretches(At->Function)})
              .first->second;
      if (Function != At->Function && !Function.empty())
        Known.Affected.insert(Function);
    }
    return Watched;
  }

  std::array<v1::RunResult, 2> takeSnapshots() {
    std::array Specs = replays([&](v1::RunSpec &Spec, int Side) {
      Spec.set_detailed(true);
      for (const Origin &Known : make_second_range(Origins)) {
        addSnapshot(Spec, Known.At, Side);
        Spec.add_final_listings(Known.At.Function);
      }
    });
    if (areTwins())
      return Runs.runBoth(Specs);
    // Chance decides whether a fresh process differs again.
    std::array<v1::RunResult, 2> Seen{Runs.run(Specs[0])};
    for (int Tries = 0; Tries < 6; ++Tries) {
      Seen[1] = Runs.runFresh(Specs[1]);
      if (!differingOutputs(Seen[1], Sides[0].Result).empty())
        break;
    }
    return Seen;
  }

  /// The functions that still differ when both twins have frame information.
  Names differingWithCfi() {
    std::array Forced = Runs.runBoth(
        replays([](v1::RunSpec &Spec, int) { Spec.set_force_cfi(true); }));
    if (Forced[0].finals().empty() || Forced[1].finals().empty())
      return differingOutputs(Sides[0].Result, Sides[1].Result);
    return differingOutputs(Forced[0], Forced[1]);
  }

  void describeOrigins() {
    while (Origins.size() > MaxFindings + 1)
      Origins.erase(std::prev(Origins.end()));
    if (Origins.empty())
      return;
    std::array Seen = takeSnapshots();
    std::optional<Names> WithCfi;
    HiddenCauses Causes(Sides[0], Sides[1], Runs);
    for (const Origin &Known : make_second_range(Origins)) {
      const std::string &Function = Known.At.Function;
      const v1::Snapshot &Left = snapshot(Seen[0], Known.At, 0);
      const v1::Snapshot &Right = snapshot(Seen[1], Known.At, 1);
      v1::Finding Finding = (Known.At.HasStart[1] ? Right : Left).site();
      if (Finding.pass_label().empty()) {
        Found.Doubts.push_back("a difference in " + subjectName(Function) +
                               " did not repeat");
        continue;
      }
      if (areTwins() && readsLines(Finding.pass())) {
        Found.Doubts.push_back(
            Finding.pass() +
            " is meant to read source lines, which hides any "
            "later variance in " +
            subjectName(Function));
        continue;
      }
      Finding.set_function(Function);
      // An assembly printer leaves the machine code as it was.
      if (Left.fingerprint() != Right.fingerprint())
        Finding.set_diff(diff(Left.listing(), Right.listing()));
      Finding.set_output_diff(
          diff((*Seen[0].mutable_final_listings())[Function],
               (*Seen[1].mutable_final_listings())[Function]));
      Finding.mutable_affected_functions()->Assign(Known.Affected.begin(),
                                                   Known.Affected.end());
      if (areTwins() && Finding.stage() == v1::TOOL_LLC) {
        if (!WithCfi)
          WithCfi = differingWithCfi();
        Finding.set_caused_by_cfi(
            !WithCfi->contains(Function) &&
            none_of(Known.Affected, [&](const std::string &Other) {
              return WithCfi->contains(Other);
            }));
      }
      nameKind(Finding);
      if (areTwins()) {
        markPartings(Known, *Finding.mutable_history());
        blameHiddenCause(Known, Causes, Finding);
      }
      Found.Findings.push_back(std::move(Finding));
    }
  }

  /// Moves \p Finding to an earlier pass, if its own only shows the difference.
  void blameHiddenCause(const Origin &Known, HiddenCauses &Causes,
                        v1::Finding &Finding) {
    if (hasFailure(Found))
      return;
    // A function that is inlined everywhere has no output of its own.
    bool IsGone = !Sides[1].Result.finals().contains(Known.At.Function) &&
                  !Known.Affected.empty();
    std::optional<unsigned> Cause =
        Causes.find(IsGone ? *Known.Affected.begin() : Known.At.Function,
                    Known.At.Start[1]);
    if (!Cause || any_of(make_second_range(Origins), [&](const Origin &Other) {
          return Other.At.Start[1] == *Cause;
        }))
      return;

    Divergence At{.Function = Known.At.Function, .Start = {0, *Cause}};
    v1::RunSpec Spec = outputReplayOf(Sides[1].Spec);
    Spec.set_detailed(true);
    Spec.set_stop_at(2 * *Cause);
    addSnapshot(Spec, At, 1);
    v1::Finding Moved = snapshot(Runs.run(Spec), At, 1).site();
    if (Moved.pass_label().empty())
      return;
    Moved.set_function(Finding.function());
    Moved.set_output_diff(Finding.output_diff());
    *Moved.mutable_affected_functions() = Finding.affected_functions();
    Moved.mutable_history()->set_twin(v1::TWIN_DEBUG);
    nameKind(Moved);
    Moved.set_message("the code differs if this pass sees debug info, although "
                      "that shows only from " +
                      passName(Finding) + " on");
    Finding = std::move(Moved);
  }

  void markPartings(const Origin &Known, v1::History &Marks) const {
    int Side = Known.At.HasStart[1];
    Marks.set_twin(Sides[Side].Spec.twin());
    for (const Divergence &Stretch : Known.Stretches)
      for (bool Parts : {true, false}) {
        v1::History::Step &Mark = *Marks.add_steps();
        Mark.set_execution(Parts ? Stretch.Start[Side] : Stretch.End[Side]);
        Mark.set_twins_apart(Parts);
      }
  }

  void nameKind(v1::Finding &Finding) const {
    if (!areTwins()) {
      Finding.set_kind(v1::FINDING_KIND_NONDETERMINISM);
      Finding.set_message(
          "the same input gives another result in a new process");
      return;
    }
    Finding.set_kind(v1::FINDING_KIND_DEBUG_VARIANCE);
    Finding.set_twin(v1::TWIN_BOTH);
    Finding.set_message(
        Finding.caused_by_cfi()
            ? "the code differs only because debug info adds CFI instructions"
            : "the code differs with and without debug info from this pass on");
  }

  std::array<Run, 2> Sides;
  Runner &Runs;
  Outcome &Found;
  /// A function has two if one difference is inlined and ends, and another
  /// lasts.
  std::map<std::pair<std::string, std::array<unsigned, 2>>, Origin> Origins;
  Names Unexplained;
  unsigned Experiments = 0;
};

} // namespace

/// Blames the functions in which \p Traced differs from its own twin, and takes
/// them out of \p Differing.
static void blameNondeterminism(const Run &First, const Run &Traced,
                                Runner &Runs, Names &Differing,
                                Outcome &Found) {
  // A coin that falls the same way once proves little, so toss more where that
  // is cheap.
  constexpr unsigned SmallRun = 20'000;
  int Reruns = First.Result.executions() < SmallRun ? 4 : 1;
  for (; Reruns > 0 && !Differing.empty(); --Reruns) {
    Run Fresh{Traced.Spec, Runs.runFresh(Traced.Spec)};
    if (Fresh.Result.finals().empty()) {
      Found.Doubts.push_back("the twins differ, but a rerun ended early. " +
                             Fresh.Result.error());
      Differing.clear();
      return;
    }
    Names Unstable = differingOutputs(Traced.Result, Fresh.Result);
    if (Unstable.empty())
      continue;
    Comparison(Traced, std::move(Fresh), Runs, Found).blame(Unstable);
    for (const std::string &Function : Unstable)
      Differing.erase(Function);
  }
  for (const std::string &Function :
       differingOutputs(First.Result, Traced.Result))
    if (Differing.erase(Function))
      Found.Doubts.push_back("the output for " + subjectName(Function) +
                             " differed between two runs of one twin");
}

void blameVariance(const v1::Request &Request, const Run &Plain,
                   const Run &Debug, Runner &Runs, Outcome &Found) {
  Names Differing = differingOutputs(Plain.Result, Debug.Result);
  for (const v1::Finding &Failure : Found.Findings)
    if (Failure.kind() != v1::FINDING_KIND_DEBUG_VARIANCE)
      Differing.erase(Failure.function());
  if (Differing.empty())
    return;

  std::array Specs{outputReplayOf(Plain.Spec), outputReplayOf(Debug.Spec)};
  for (v1::RunSpec &Spec : Specs)
    Spec.set_trace(true);
  std::vector<Run> Traced;
  for (auto &&[First, Spec, Result] :
       zip(std::array{&Plain, &Debug}, Specs, Runs.runBoth(Specs))) {
    Traced.push_back({Spec, std::move(Result)});
    if (!Request.hasty())
      blameNondeterminism(*First, Traced.back(), Runs, Differing, Found);
    if (Differing.empty())
      return;
  }
  Comparison(std::move(Traced[0]), std::move(Traced[1]), Runs, Found)
      .blame(Differing);
}

} // namespace passblame
