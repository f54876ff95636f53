#include "pipelines/blame/variance/RootDifferences.h"

namespace passblame {

namespace {

/// One search through the traces of two runs.
class RootSearch {
public:
  RootSearch(Investigation &Inv, const RunPair &Pair)
      : Inv(Inv), Pair(Pair), Traces(Pair[0].Result, Pair[1].Result) {}

  void addRootOf(const std::string &Function) {
    std::optional<Divergence> At = Traces.lastingDivergence(Function);
    if (At) {
      At = followBack(*At);
      if (!At)
        return;
    }
    if (At && hasFinding(At->Function))
      return;
    if (!At || At->Reach == v1::REACH_UNKNOWN) {
      Unexplained.insert(Function);
      return;
    }
    RootDifference &Root = Roots[{At->Function, At->Start}];
    Root.At = *At;
    Root.All = Traces.divergences(At->Function);
    if (Function != At->Function && !Function.empty())
      Root.Affected.insert(Function);
  }

  /// A function has two roots if one difference is inlined and ends, and
  /// another lasts.
  std::map<std::pair<std::string, std::array<unsigned, 2>>, RootDifference>
      Roots;
  Names Unexplained;
  /// The functions that were changed by some pass that was not meant to touch
  /// them. Only a run that watches them can tell which.
  Names ToWatch;
  /// For each function whose difference may have been carried into it: from
  /// where. Only an engine that can strip midway could tell.
  std::map<std::string, std::string> Undecided;

private:
  bool hasFinding(const std::string &Function) const {
    return std::ranges::count(Inv.Findings, Function, &v1::Finding::function);
  }

  bool isWatched(const std::string &Function) const {
    return std::ranges::count(Pair[0].Spec.record().watched(), Function);
  }

  /// Nothing if that cannot be decided.
  std::optional<Divergence> followBack(Divergence At) {
    while (!hasFinding(At.Function)) {
      if (At.Reach == v1::REACH_UNKNOWN && !isWatched(At.Function))
        ToWatch.insert(At.Function);
      if (At.Reach != v1::REACH_FUNCTION && !watchCallees(At.Function)) {
        Unexplained.insert(At.Function);
        return std::nullopt;
      }
      std::optional<Divergence> Source = Traces.possibleSource(At);
      if (!Source || isOrigin(At))
        break;
      if (!canStripBefore(At) && !isInlined(*Source, At)) {
        Undecided[At.Function] = Source->Function;
        return std::nullopt;
      }
      At = *Source;
    }
    return At;
  }

  /// Returns whether the traces have all that \p Function calls.
  bool watchCallees(const std::string &Function) {
    if (Inv.Runs.can(Ability::TraceEverything))
      return true;
    std::vector<std::string> Missing = Traces.untracedCallees(Function);
    std::erase_if(Missing, [&](const auto &Name) { return isWatched(Name); });
    ToWatch.insert(Missing.begin(), Missing.end());
    return Missing.empty();
  }

  bool isInlined(const Divergence &Source, const Divergence &At) const {
    return At.Reach == v1::REACH_CALL_GRAPH &&
           Traces.leadsTo(At.Function, Source.Function);
  }

  /// Whether the pass starts the difference, although a related function
  /// differs already.
  bool isOrigin(const Divergence &At) {
    if (canStripBefore(At))
      return passReadsDebugInfo(At);
    // The code generator's function passes do not look into other functions.
    return At.Reach == v1::REACH_FUNCTION && !isInOptimizer(At);
  }

  bool isInOptimizer(const Divergence &At) const {
    return At.Start[0] <= Pair[0].Result.optimizer_executions();
  }

  bool canStripBefore(const Divergence &At) const {
    return Inv.Runs.can(isInOptimizer(At) ? Ability::StripInOptimizer
                                          : Ability::StripAnywhere);
  }

  /// Takes the debug info away just before the pass. If the twins then agree
  /// after it, the pass itself looks at debug info.
  bool passReadsDebugInfo(const Divergence &At) {
    bool IsOnePass =
        At.HasStart[0] && At.HasStart[1] && At.Reach != v1::REACH_UNKNOWN;
    if (!areTwins(Pair) || At.Function.empty() || !IsOnePass)
      return false;
    // One difference can be inlined into hundreds of callers.
    constexpr unsigned MaxExperiments = 8;
    if (At.Reach != v1::REACH_FUNCTION && ++Experiments > MaxExperiments)
      return false;

    SpecPair Specs = outputReplaysOf(Pair);
    for (int Side : {0, 1}) {
      unsigned Pass = At.Start[Side];
      v1::RunSpec::Variant &Variant = *Specs[Side].mutable_variant();
      if (!Variant.strip_before() || Pass < Variant.strip_before())
        Variant.set_strip_before(Pass);
      // Stripping leaves the CFI that debug info has added by then.
      Variant.set_forces_cfi(!isInOptimizer(At));
      addSnapshot(Specs[Side], At.Function, Pass);
      Specs[Side].set_stop_at(boundaryAfter(Pass));
    }
    auto [Left, Right] = Inv.Runs.runBoth(Specs);
    return Left.finished() && Right.finished() &&
           findSnapshot(Left, At.Function, At.Start[0]).fingerprint() ==
               findSnapshot(Right, At.Function, At.Start[1]).fingerprint();
  }

  Investigation &Inv;
  const RunPair &Pair;
  TracePair Traces;
  unsigned Experiments = 0;
};

} // namespace

static RunPair rerunWatching(Investigation &Inv, const RunPair &Traced,
                             const Names &Functions) {
  SpecPair Specs{Traced[0].Spec, Traced[1].Spec};
  for (v1::RunSpec &Spec : Specs)
    Spec.mutable_record()->mutable_watched()->Add(Functions.begin(),
                                                  Functions.end());
  return runPair(Inv, Specs);
}

std::vector<RootDifference> findRootDifferences(Investigation &Inv,
                                                RunPair &Traced,
                                                const Names &Differing) {
  for (int RerunsLeft = areTwins(Traced) ? 3 : 0;; --RerunsLeft) {
    RootSearch Search(Inv, Traced);
    for (const std::string &Function : Differing)
      Search.addRootOf(Function);
    if (!Search.ToWatch.empty() && RerunsLeft > 0) {
      Traced = rerunWatching(Inv, Traced, Search.ToWatch);
      continue;
    }

    for (const std::string &Function : Search.Unexplained)
      Inv.addDoubt(areTwins(Traced) ? v1::REASON_VARIANCE_WITHOUT_PASS
                                    : v1::REASON_NONDETERMINISM_WITHOUT_PASS,
                   {{"function", Function}});
    for (const auto &[Function, Source] : Search.Undecided)
      Inv.addDoubt(v1::REASON_VARIANCE_MAY_BE_CARRIED,
                   {{"function", Function}, {"source", Source}});
    std::vector<RootDifference> Roots;
    // One more than can be listed makes the report say that there are more.
    for (auto &[Key, Root] : Search.Roots)
      if (Roots.size() <= MaxFindings)
        Roots.push_back(std::move(Root));
    return Roots;
  }
}

} // namespace passblame
