// Crosses over between two optimisers. The first stops at an -opt-bisect-limit.
// The second skips its passes up to the same place in its own pipeline.

#include "client/searches/regress/Crossing.h"

#include <numeric>

namespace passblame {
namespace {

/// A module that is on its way through the optimiser.
struct Halfway {
  /// It has the module, and the remarks so far.
  v1::Measurement Written;
  /// What the second compiler would run on it, if no pass changed it. Skipped
  /// passes change nothing, so these numbers hold up to the first that runs.
  Steps Ahead;
};
using MaybeHalfway = absl::StatusOr<std::optional<Halfway>>;

/// A point of the search is the number of steps that the first compiler has
/// made. One more than all of them stands for leaving nothing to the second.
class OptimizerSearch {
public:
  OptimizerSearch(const Crossing &Both, const Flip &Between,
                  const Steps &OfFirst)
      : Both(Both), Between(Between), OfFirst(OfFirst),
        End(OfFirst.inOptimizer() + 1) {}

  absl::StatusOr<Cause> run() {
    ASSIGN_OR_RETURN(Bounds Points, searchFirst());
    if (!changingBetween(Points).empty())
      return Cause();
    // Up to its step at the later point, the first leaves this module as it is.
    ASSIGN_OR_RETURN(const Halfway *Shared, moduleAt(Points.Good));
    if (!Shared)
      return Cause();
    Place Next{Shared->Ahead.inOptimizer()};
    if (Points.Bad < End)
      Next = placeOf(OfFirst, Points.Bad - 1, Shared->Ahead);
    ASSIGN_OR_RETURN(
        Bounds Starts,
        searchSecond(*Shared, startAt(Points.Good, *Shared), Next.Before));
    if (Starts.Bad != Starts.Good + 1)
      return Cause();
    if (Starts.Good < Next.Before)
      return blameSecond(Points.Good, *Shared, Starts.Good);
    return Points.Bad < End ? blameFirst(Points, *Shared, Next) : Cause();
  }

private:
  MaybeHalfway lookAhead(Compiler::Outcome Run,
                         const v1::Measurement &Earlier = {}) const {
    ASSIGN_OR_RETURN(std::optional<v1::Measurement> Written, std::move(Run));
    if (!Written)
      return std::nullopt;
    Written->mutable_remarks()->MergeFrom(Earlier.remarks());
    v1::Measuring Listing;
    Listing.set_limit(0);
    Listing.set_steps(true);

    ASSIGN_OR_RETURN(std::optional<v1::Measurement> Skipped,
                     Both.Second.run(Listing, &Written->output()));
    if (!Skipped)
      return std::nullopt;
    return Halfway{*std::move(Written), Steps(*std::move(Skipped))};
  }

  /// Null if either compiler fails on the way.
  absl::StatusOr<const Halfway *> moduleAt(unsigned Point) {
    if (!Modules.contains(Point)) {
      ASSIGN_OR_RETURN(
          Modules[Point],
          lookAhead(Both.First.run(Both.First.upTo(OfFirst.limitFor(Point)))));
    }
    const std::optional<Halfway> &Known = Modules[Point];
    return Known ? &*Known : nullptr;
  }

  /// How many of its steps the second skips, to go on from \p Point.
  unsigned startAt(unsigned Point, const Halfway &Module) const {
    return Point ? placeOf(OfFirst, Point - 1, Module.Ahead).after() : 0;
  }

  Figure finish(const Halfway &Module, size_t Start) const {
    v1::Measuring How = Both.toTheEnd();
    Module.Ahead.skipFirst(Start, How);
    return Both.read(Both.Second.run(How, &Module.Written.output()),
                     Module.Written);
  }

  std::vector<unsigned> changingBetween(Bounds Points) const {
    std::vector<unsigned> Changing;
    for (unsigned Point = Points.Good + 1; Point < Points.Bad; ++Point)
      if (!OfFirst[Point - 1].is_quiet() && !OfFirst.isRequired(Point - 1))
        Changing.push_back(Point);
    return Changing;
  }

  /// Searches the steps on the gauge's own function first. The cause is most
  /// likely the one that this ends at, and otherwise one on a callee.
  absl::StatusOr<Bounds> search(Bounds Known,
                                const std::vector<unsigned> &Candidates,
                                const Steps &Run,
                                const std::function<Figure(unsigned)> &Read) {
    const SearchStep Test = Between.stepWith(Read);
    if (!Both.Meter.Function.empty()) {
      std::vector<unsigned> Own;
      for (size_t Step : Run.seenBy(Both.Meter.Function))
        if (std::ranges::binary_search(Candidates, Step + 1))
          Own.push_back(Step + 1);
      ASSIGN_OR_RETURN(Known, searchBetween(Known, Own, Test));
      if (auto Later = std::ranges::lower_bound(Candidates, Known.Bad);
          Later != Candidates.begin()) {
        ASSIGN_OR_RETURN(Known, searchBetween(Known, {Later[-1]}, Test));
      }
    }
    return searchBetween(Known, Candidates, Test);
  }

  absl::StatusOr<Bounds> searchFirst() {
    Bounds All{0, End};
    return search(All, changingBetween(All), OfFirst,
                  [&](unsigned Point) -> Figure {
                    ASSIGN_OR_RETURN(const Halfway *Module, moduleAt(Point));
                    if (!Module)
                      return std::nullopt;
                    return finish(*Module, startAt(Point, *Module));
                  });
  }

  /// Searches where the second compiler starts on \p Module. The start after
  /// \p Last stands for the later point of the first search.
  absl::StatusOr<Bounds> searchSecond(const Halfway &Module, unsigned From,
                                      unsigned Last) {
    From = std::min(From, Last);
    std::vector<unsigned> Starts(Last - From);
    std::iota(Starts.begin(), Starts.end(), From + 1);
    return search({From, Last + 1}, Starts, Module.Ahead,
                  [&](unsigned Start) { return finish(Module, Start); });
  }

  /// To stop and to go on loses analyses, which can change the result by
  /// itself. So for a fair comparison, the second compiler stops after \p Step
  /// too.
  /// \p Other is the module without that step.
  absl::Status confirm(Cause &Found, const Halfway &Module, size_t Step,
                       const Halfway &Other) const {
    v1::Measuring OnlyIt = Both.Second.upTo(Module.Ahead.limitFor(Step + 1));
    Module.Ahead.skipFirst(Step + 1, OnlyIt);
    OnlyIt.set_skip(OnlyIt.limit() - 1);
    ASSIGN_OR_RETURN(
        std::optional<Halfway> After,
        lookAhead(Both.Second.run(OnlyIt, &Module.Written.output()),
                  Module.Written));
    if (!After)
      return absl::OkStatus();
    ASSIGN_OR_RETURN(
        std::optional<double> Result,
        finish(*After, placeOf(Module.Ahead, Step, After->Ahead).after()));
    Found.IsConfirmed = Result && Between.isExplainedFrom(*Result);
    Found.Cost = Between.costFrom(Result.value_or(Between.Early));
    return addCode(Found, Other, *After, Module.Ahead.function(Step));
  }

  absl::Status addCode(Cause &Found, const Halfway &ByFirst,
                       const Halfway &BySecond,
                       const std::string &Function) const {
    ASSIGN_OR_RETURN(Found.CodeOfFirst,
                     Both.list(ByFirst.Written.output(), Function));
    ASSIGN_OR_RETURN(Found.CodeOfSecond,
                     Both.list(BySecond.Written.output(), Function));
    return absl::OkStatus();
  }

  void addCrossing(Cause &Found, unsigned Point, const Halfway &Module,
                   size_t Start, double Result) const {
    v1::MetricGap::Crossing &New = Found.Crossings.emplace_back();
    New.set_limit(OfFirst.limitFor(Point));
    v1::Measuring Rest;
    Module.Ahead.skipFirst(Start, Rest);
    New.set_skip(Rest.skip());
    *New.mutable_keep() = Rest.keep();
    New.set_figure(Result);
  }

  absl::Status locateInSecond(Cause &Found, const Halfway &Module,
                              size_t Step) const {
    ASSIGN_OR_RETURN(const Steps *OfSecond, Both.Second.steps());
    if (Place There = placeOf(Module.Ahead, Step, *OfSecond);
        There.HasCounterpart)
      Found.StepOfSecond = There.Before;
    return absl::OkStatus();
  }

  /// The second compiler does something at \p Step that the first does not.
  absl::StatusOr<Cause> blameSecond(unsigned Point, const Halfway &Module,
                                    size_t Step) const {
    Cause Found{.Pass = Module.Ahead.pass(Step), .IsInSecond = true};
    // A pass that has moved may pair up in one direction only.
    if (Place There = placeOf(Module.Ahead, Step, OfFirst);
        There.HasCounterpart &&
        placeOf(OfFirst, There.Before, Module.Ahead).Before == Step)
      Found.StepOfFirst = There.Before;
    Found.IsInFirst = Found.StepOfFirst.has_value();
    RETURN_IF_ERROR(locateInSecond(Found, Module, Step));
    RETURN_IF_ERROR(confirm(Found, Module, Step, Module));
    addCrossing(Found, Point, Module, Step, Between.Early);
    addCrossing(Found, Point, Module, Step + 1, Between.Late);
    return Found;
  }

  /// The first compiler's step between \p Points does something that the
  /// second's at \p Next does not, if there is one.
  absl::StatusOr<Cause> blameFirst(Bounds Points, const Halfway &Module,
                                   Place Next) {
    const size_t Step = Points.Bad - 1;
    Cause Found{.Pass = OfFirst.pass(Step),
                .IsInFirst = true,
                .IsInSecond = Next.HasCounterpart,
                .StepOfFirst = Step};
    ASSIGN_OR_RETURN(const Halfway *After, moduleAt(Points.Bad));
    if (Next.HasCounterpart) {
      RETURN_IF_ERROR(locateInSecond(Found, Module, Next.Before));
      RETURN_IF_ERROR(confirm(Found, Module, Next.Before, *After));
    } else {
      Found.IsConfirmed = Between.isExplainedFrom(Between.Early);
      Found.Cost = Between.costFrom(Between.Early);
      RETURN_IF_ERROR(addCode(Found, *After, Module, OfFirst.function(Step)));
    }
    addCrossing(Found, Points.Good, Module, Next.Before, Between.Early);
    addCrossing(Found, Points.Bad, *After, startAt(Points.Bad, *After),
                Between.Late);
    return Found;
  }

  const Crossing &Both;
  Flip Between;
  const Steps &OfFirst;
  const unsigned End;
  std::map<unsigned, std::optional<Halfway>> Modules;
};

} // namespace

absl::StatusOr<Cause> crossInOptimizer(const Crossing &Both, Flip Between) {
  ASSIGN_OR_RETURN(const Steps *OfFirst, Both.First.steps());
  return OptimizerSearch(Both, Between, *OfFirst).run();
}

} // namespace passblame
