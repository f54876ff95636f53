// Finds the loops and the SLP trees that A vectorises, and B does not.

#include "client/searches/regress/Gauges.h"

#include <re2/re2.h>
#include <set>

namespace passblame {

using Remark = v1::Measurement::Remark;

namespace {

/// What one vectoriser has done to a function.
struct Vectorized {
  /// A loop is known by its place in the source, if there is debug info. A tree
  /// may start at any of its instructions, so its place is left empty.
  std::multiset<std::string> Places;
  /// What the trees save, by the vectoriser's own estimate.
  int Saving = 0;
  /// What it has said about those that it has left alone.
  std::vector<Remark> Refusals;

  double countAlsoIn(const Vectorized &Other) const {
    std::vector<std::string> Both;
    std::ranges::set_intersection(Places, Other.Places,
                                  std::back_inserter(Both));
    return static_cast<double>(Both.size());
  }
};
using ByFunction = std::map<std::string, Vectorized>;

} // namespace

static ByFunction readRemarks(const v1::Measurement &Run, bool OfLoops) {
  static const RE2 Cost(R"(cost (-?\d+))");
  ByFunction All;
  for (const Remark &Each : Run.remarks()) {
    if (Each.is_on_loop() != OfLoops)
      continue;
    Vectorized &Done = All[Each.function()];
    if (!Each.is_success()) {
      Done.Refusals.push_back(Each);
      continue;
    }
    Done.Places.insert(OfLoops ? Each.source() : "");
    if (int Estimate = 0; RE2::PartialMatch(Each.text(), Cost, &Estimate))
      Done.Saving -= Estimate;
  }
  return All;
}

/// Whether B has turned down a loop at a place where A has vectorised one.
static bool refusesSameLoop(const Vectorized &InA, const Vectorized &InB) {
  return std::ranges::any_of(InB.Refusals, [&](const Remark &Each) {
    const std::string &Place = Each.source();
    return Each.is_on_loop() && !Place.empty() &&
           InA.Places.count(Place) > InB.Places.count(Place);
  });
}

/// Inlining, or the lack of it, takes a loop to another function.
static bool hasMoved(const std::string &Function, ByFunction &A,
                     ByFunction &B) {
  std::set<std::string> Elsewhere;
  bool HasAnotherGained = false;
  for (const auto &[Name, Done] : B) {
    if (Name != Function)
      Elsewhere.insert(Done.Places.begin(), Done.Places.end());
    HasAnotherGained |=
        Done.Places.size() > (A.contains(Name) ? A[Name].Places.size() : 0);
  }
  const Vectorized &InB = B[Function];
  bool AreAllKept =
      std::ranges::all_of(A[Function].Places, [&](const std::string &Place) {
        return !Place.empty() &&
               (Elsewhere.contains(Place) || InB.Places.contains(Place));
      });
  return AreAllKept || (HasAnotherGained && InB.Refusals.empty());
}

static void addRemarks(v1::MetricGap &Gap, const Vectorized &InA,
                       const Vectorized &InB, bool ByPlace) {
  constexpr int MaxRemarks = 6;
  for (const Remark &Each : InB.Refusals) {
    if (ByPlace && !InA.Places.contains(Each.source()))
      continue;
    std::string Text = Each.source().empty()
                           ? Each.text()
                           : Each.source() + ": " + Each.text();
    // The loop vectoriser follows each reason with the bare fact.
    bool IsBare =
        Each.text() == "loop not vectorized" && !Gap.remarks().empty();
    if (!IsBare && Gap.remarks_size() < MaxRemarks &&
        !std::ranges::count(Gap.remarks(), Text))
      Gap.add_remarks(Text);
  }
}

static void addGauges(std::vector<Gauge> &Worse, const v1::Measurement &A,
                      const v1::Measurement &B, bool OfLoops) {
  ByFunction AllOfA = readRemarks(A, OfLoops), AllOfB = readRemarks(B, OfLoops);
  for (const auto &[Function, InA] : AllOfA) {
    const Vectorized &InB = AllOfB[Function];
    const bool ByPlace = refusesSameLoop(InA, InB);
    // One wide tree may do the work of two narrow ones.
    bool SavesAsMuch =
        !OfLoops && !InB.Places.empty() && InB.Saving >= InA.Saving;
    if (!ByPlace && (InB.Places.size() >= InA.Places.size() || SavesAsMuch ||
                     hasMoved(Function, AllOfA, AllOfB)))
      continue;

    auto Count = [InA, ByPlace](const Vectorized &Done) {
      return ByPlace ? InA.countAlsoIn(Done)
                     : static_cast<double>(Done.Places.size());
    };
    Gauge &Lost = Worse.emplace_back(makeGauge(
        Function, v1::METRIC_VECTORIZATION,
        OfLoops ? v1::UNIT_LOOPS : v1::UNIT_TREES, Count(InA), Count(InB)));
    addRemarks(Lost.Gap, InA, InB, ByPlace);
    Lost.Read = [Count, Function,
                 OfLoops](const v1::Measurement &Run) -> Figure {
      return Count(readRemarks(Run, OfLoops)[Function]);
    };
  }
}

std::vector<Gauge> vectorizationGauges(const v1::Measurement &A,
                                       const v1::Measurement &B) {
  std::vector<Gauge> Worse;
  addGauges(Worse, A, B, /*OfLoops=*/true);
  addGauges(Worse, A, B, /*OfLoops=*/false);
  return worstFirst(std::move(Worse));
}

} // namespace passblame
