// Finds where two compilers part, by crossing over: the first compiles up to a
// point, and the second takes its module from there. The later that point is,
// the more the result is like the first's own. The search is for the step at
// which that flips.

#ifndef PASSBLAME_CLIENT_SEARCHES_REGRESS_CROSSING_H
#define PASSBLAME_CLIENT_SEARCHES_REGRESS_CROSSING_H

#include "client/base/Terminal.h"
#include "client/searches/bisect/Search.h"
#include "client/searches/regress/Compiler.h"
#include "client/searches/regress/Gauges.h"

namespace passblame {

/// What a search has shown.
struct Cause {
  /// Without a label, only its stage is known, if that.
  v1::ListedPass Pass;
  bool IsFromFrontEnd = false;
  /// Which of the two compilers run the pass there.
  bool IsInFirst = false, IsInSecond = false;
  /// The pass, or else the stage, is more than a suspect.
  bool IsConfirmed = false;
  double Cost = 0;
  /// Its steps in the compilers' own runs.
  std::optional<size_t> StepOfFirst, StepOfSecond;
  /// The code after the pass, from the same input.
  std::string CodeOfFirst, CodeOfSecond;
  /// Before and after the flip.
  std::vector<v1::MetricGap::Crossing> Crossings;
};

/// Two points of a search. The figure at the earlier is like the second
/// compiler's, and that at the later like the first's.
class Flip {
public:
  Flip(double Early, double Late)
      : Early(Early), Late(Late), Start(Early), End(Late) {}

  /// Returns the step of a search that gets the figure at a point from \p Read.
  /// It gives up once too many figures have been unusable.
  SearchStep stepWith(std::function<Figure(unsigned)> Read);
  /// How much of the gap lies between \p From and the later point.
  double costFrom(double From) const;
  /// Whether that is enough to call the step between them the cause.
  bool isExplainedFrom(double From) const {
    return costFrom(From) >= std::abs(End - Start) / 4;
  }

  double Early, Late;

private:
  /// Moves one of the points to where \p Figure was read, so that the larger
  /// part of the gap stays between them. Good stands for the earlier point.
  Outcome narrow(std::optional<double> Figure);

  double Start, End;
  unsigned Skips = 0;
};

/// What the searches for one gauge share.
struct Crossing {
  /// Only a newer LLVM reads the modules of another, so the first is the older.
  Compiler &First, &Second;
  const Gauge &Meter;
  StatusLine &Progress;

  /// Asks the second compiler for the figure, with as little work as it can.
  v1::Measuring toTheEnd() const;
  /// \p Earlier is the run that has made the input of \p Last.
  Figure read(Compiler::Outcome Last,
              const v1::Measurement &Earlier = {}) const;
  /// Has the second compiler print \p Function, or for a pass on the module the
  /// gauge's.
  absl::StatusOr<std::string> list(const std::string &Module,
                                   const std::string &Function) const;
};

/// \p Between has the figures with none and with all of the first compiler's
/// passes in that stage.
absl::StatusOr<Cause> crossInOptimizer(const Crossing &Both, Flip Between);
/// \p Module enters the code generator.
absl::StatusOr<Cause> crossInCodegen(const Crossing &Both, Flip Between,
                                     const std::string &Module);

/// Searches the stages of one pair of compilers, for one gauge after the other.
class CauseFinder {
public:
  CauseFinder(Compiler &First, Compiler &Second)
      : First(First), Second(Second) {}

  /// The figures are those of the compilers' own runs.
  absl::StatusOr<Cause> find(const Gauge &Meter, double OfFirst,
                             double OfSecond);

private:
  absl::Status crossBetweenStages();

  Compiler &First, &Second;
  StatusLine Progress;
  bool HasCrossed = false;
  /// The second compiler on what the first's front end has written, and on what
  /// its optimiser has.
  std::optional<v1::Measurement> AfterFrontEnd, AfterOptimizer;
  std::string Optimized;
};

} // namespace passblame

#endif
