#include "pipelines/blame/variance/Divergence.h"

#include "pipelines/blame/Align.h"

#include <algorithm>
#include <set>

namespace passblame {

static const v1::Trace &traceOf(const v1::RunResult &Run,
                                const std::string &Function) {
  auto Found = Run.traces().find(Function);
  return Found == Run.traces().end() ? v1::Trace::default_instance()
                                     : Found->second;
}

/// Executions are paired by pass and order, never by ordinal: one run may have
/// a loop more, or visit a function twice.
static std::vector<Divergence> compare(const std::string &Function,
                                       const v1::Trace &Left,
                                       const v1::Trace &Right) {
  std::vector<Divergence> Found;
  if (std::ranges::equal(Left.fingerprints(), Right.fingerprints()))
    return Found;

  std::array Traces{&Left, &Right};
  std::array<int, 2> Next{};
  std::array<unsigned, 2> Execution{};
  std::array<uint64_t, 2> State{};
  for (Side Step : align({Left.passes().begin(), Left.passes().end()},
                         {Right.passes().begin(), Right.passes().end()})) {
    bool Agreed = State[0] == State[1];
    std::array HasStep{Step != Side::Right, Step != Side::Left};
    v1::Reach Reach = v1::REACH_UNKNOWN;
    for (int Run : {0, 1})
      if (HasStep[Run]) {
        Execution[Run] = Traces[Run]->executions(Next[Run]);
        State[Run] = Traces[Run]->fingerprints(Next[Run]);
        Reach = Traces[Run]->reaches(Next[Run]);
        ++Next[Run];
      }
    if (Agreed && State[0] != State[1])
      Found.push_back({Function, Execution, HasStep, Reach});
    else if (!Agreed && State[0] == State[1])
      Found.back().End = Execution;
  }
  return Found;
}

bool Divergence::isOpenAt(const Divergence &Later) const {
  // Count in a run that has both starts, or at least the later one.
  bool CountsInFirst = Later.HasStart[0] && (HasStart[0] || !Later.HasStart[1]);
  int Run = CountsInFirst ? 0 : 1;
  return Start[Run] < Later.Start[Run] && Later.Start[Run] <= End[Run];
}

TracePair::TracePair(const v1::RunResult &Left, const v1::RunResult &Right)
    : Runs{&Left, &Right} {
  for (const v1::RunResult *Run : Runs)
    for (const auto &[Function, Steps] : Run->traces())
      if (!Divergences.contains(Function))
        Divergences[Function] = compare(Function, traceOf(Left, Function),
                                        traceOf(Right, Function));
}

std::optional<Divergence>
TracePair::lastingDivergence(const std::string &Function) const {
  auto Found = Divergences.find(Function);
  if (Found == Divergences.end() || Found->second.empty() ||
      !Found->second.back().lasts())
    return std::nullopt;
  return Found->second.back();
}

bool TracePair::mentions(const std::string &From, const std::string &To) const {
  return std::ranges::any_of(Runs, [&](const v1::RunResult *Run) {
    return std::ranges::binary_search(traceOf(*Run, From).references(), To);
  });
}

bool TracePair::leadsTo(const std::string &From, const std::string &To) const {
  std::set<std::string> Seen{From};
  for (std::vector Pending{From}; !Pending.empty();) {
    std::string Caller = std::move(Pending.back());
    Pending.pop_back();
    for (const v1::RunResult *Run : Runs)
      for (const std::string &Callee : traceOf(*Run, Caller).references())
        if (Seen.insert(Callee).second)
          Pending.push_back(Callee);
  }
  return Seen.contains(To);
}

std::vector<std::string>
TracePair::untracedCallees(const std::string &From) const {
  std::vector<std::string> Callees;
  for (const v1::RunResult *Run : Runs)
    for (const std::string &Callee : traceOf(*Run, From).references())
      if (!Divergences.contains(Callee))
        Callees.push_back(Callee);
  return Callees;
}

std::optional<Divergence>
TracePair::possibleSource(const Divergence &Later) const {
  // The nearer a function is, the likelier it is the source.
  enum Distance { Callee, Caller, IndirectCallee, Anywhere, OutOfSight };
  auto DistanceTo = [&](const Divergence &Other) {
    if (mentions(Later.Function, Other.Function))
      return Callee;
    if (mentions(Other.Function, Later.Function))
      return Caller;
    if (leadsTo(Later.Function, Other.Function))
      return IndirectCallee;
    bool SeesAll = Later.Reach != v1::REACH_CALL_GRAPH;
    if (SeesAll && Other.lasts() && !Other.Function.empty())
      return Anywhere;
    return OutOfSight;
  };

  std::optional<Divergence> Source;
  Distance Nearest = OutOfSight;
  for (const auto &[Function, Ranges] : Divergences)
    for (const Divergence &Other : Ranges)
      if (Function != Later.Function && Other.isOpenAt(Later))
        if (Distance Away = DistanceTo(Other); Away < Nearest) {
          Nearest = Away;
          Source = Other;
        }
  // A function pass sees of other functions only what a callee promises.
  if (Later.Reach == v1::REACH_FUNCTION && Nearest != Callee)
    return std::nullopt;
  return Source;
}

} // namespace passblame
