// Crosses over between two code generators, with -stop-* and -start-*. Machine
// IR changes from version to version, so some points cannot be tried.

#include "client/searches/regress/Crossing.h"
#include "client/searches/repro/Schedule.h"
#include "support/repro/ReproCase.h"
#include "support/text/Views.h"

namespace passblame {

/// Before instruction selection, machine IR only wraps the IR.
static std::string unwrapped(std::string_view MachineIR) {
  std::string Text;
  for (std::string_view Line :
       split(before(after(MachineIR, "\n"), "\n...\n"))) {
    consume(Line, "  ");
    Text.append(Line).push_back('\n');
  }
  return Text;
}

/// Returns the machine code of \p Function, or of all for the empty name.
static std::string bodyOf(std::string_view MachineIR,
                          const std::string &Function) {
  std::string Text;
  for (std::string_view Document : split(MachineIR, "\n---\n"))
    if (std::string_view Name =
            trimmed(before(after(Document, "name:"), "\n"), " '\"");
        Function.empty() || Name == Function)
      Text += before(after(after(Document, "\nbody:"), "\n"), "\n...\n");
  return Text;
}

/// The choice of registers is no part of machine IR until this pass has run.
static bool finishesAllocation(const v1::ListedPass &Pass) {
  return Pass.pass() == "virtregrewriter";
}
static bool startsAllocation(const v1::ListedPass &Pass) {
  return isAnyOf(Pass.pass(), {"greedy", "regallocbasic", "regallocpbqp"});
}

namespace {

/// A place in both pipelines: how many passes of each come before it.
struct Gap {
  size_t InFirst = 0, InSecond = 0;
};

class CodegenSearch {
public:
  CodegenSearch(const Crossing &Both, const Flip &Between,
                const std::string &Module, const v1::Report &ListedByFirst,
                const v1::Report &ListedBySecond)
      : Both(Both), Between(Between), OfFirst(ListedByFirst),
        OfSecond(ListedBySecond) {
    auto Keys = [](const v1::Report &Listed) {
      std::vector<uint64_t> All;
      std::ranges::transform(Listed.passes(), std::back_inserter(All), keyOf);
      return All;
    };
    for (Side Next : align(Keys(ListedByFirst), Keys(ListedBySecond)))
      Gaps.push_back({Gaps.back().InFirst + (Next != Side::Right),
                      Gaps.back().InSecond + (Next != Side::Left)});
    Inputs[0] = Module;
  }

  absl::StatusOr<Cause> run() {
    if (Gaps.size() == 1)
      return Cause();
    const SearchStep Test = Between.stepWith([&](unsigned Point) -> Figure {
      ASSIGN_OR_RETURN(Inputs[Point], advance(Both.First, OfFirst, Inputs[0], 0,
                                              Gaps[Point].InFirst));
      return finish(Inputs[Point], Gaps[Point].InSecond);
    });
    ASSIGN_OR_RETURN(Bounds Points,
                     searchBetween({0, static_cast<unsigned>(Gaps.size() - 1)},
                                   usablePoints(), Test));
    return blame(Points);
  }

private:
  std::vector<unsigned> usablePoints() const {
    std::vector<unsigned> Points;
    bool IsAllocating = false;
    for (unsigned Point = 1; Point + 1 < Gaps.size(); ++Point) {
      const auto [InFirst, InSecond] = Gaps[Point];
      if (InFirst == 0 || InSecond == 0 || InFirst == OfFirst.size() ||
          InSecond == OfSecond.size())
        continue;
      const v1::ListedPass &Last = OfFirst[InFirst - 1];
      IsAllocating =
          startsAllocation(Last) || (IsAllocating && !finishesAllocation(Last));
      if (v1::Reproducer Unused;
          !IsAllocating &&
          OfFirst.isInIR(InFirst) == OfSecond.isInIR(InSecond) &&
          OfFirst.stopAt(InFirst, Unused, false) &&
          OfSecond.startAt(InSecond, Unused))
        Points.push_back(Point);
    }
    return Points;
  }

  /// Returns the options that run the passes between two gaps.
  static std::vector<std::string> range(const Schedule &Passes, size_t From,
                                        size_t To) {
    ReproCase Part;
    if (From > 0)
      Passes.startAt(From, Part.Spec);
    if (To < Passes.size())
      Passes.stopAt(To, Part.Spec, /*PrefersNext=*/false);
    return Part.passOptions();
  }

  /// Returns the module after those passes. Empty if the run fails.
  absl::StatusOr<std::string> advance(const Compiler &With,
                                      const Schedule &Passes,
                                      const std::string &Input, size_t From,
                                      size_t To) const {
    if (From == To)
      return Input;
    std::vector<std::string> Options = range(Passes, From, To);
    // This leaves out the fields that have their defaults, which another
    // version may spell otherwise.
    Options.emplace_back("-simplify-mir");
    v1::Measuring How;
    How.set_function(Both.Meter.Function);
    ASSIGN_OR_RETURN(std::optional<v1::Measurement> Written,
                     With.runLlc(How, Options, Input, !Passes.isInIR(From)));
    if (!Written)
      return "";
    return Passes.isInIR(To) ? unwrapped(Written->output()) : Written->output();
  }

  Figure finish(const std::string &Input, size_t From) const {
    if (Input.empty())
      return std::nullopt;
    return Both.read(Both.Second.runLlc(Both.toTheEnd(),
                                        range(OfSecond, From, OfSecond.size()),
                                        Input, !OfSecond.isInIR(From)));
  }

  /// Returns the step of a compiler's own run that is its pass \p Index.
  absl::StatusOr<std::optional<size_t>>
  locate(Compiler &In, const Schedule &Passes, size_t Index) const {
    ASSIGN_OR_RETURN(const Steps *Run, In.steps());
    size_t Earlier = 0;
    for (size_t I = 0; I < Index; ++I)
      Earlier += Passes[I].pass_label() == Passes[Index].pass_label();
    for (size_t Step : Run->seenBy(Both.Meter.Function))
      if (Step >= Run->inOptimizer() &&
          Run->pass(Step).pass_label() == Passes[Index].pass_label() &&
          !(*Run)[Step].functions().empty() && Earlier-- == 0)
        return Step;
    return std::nullopt;
  }

  /// Returns what may have happened between two points. A pass is left out if
  /// it changes nothing in either compiler's own run.
  absl::StatusOr<std::vector<Cause>> suspectsBetween(Bounds Points) const {
    ASSIGN_OR_RETURN(const Steps *RunOfFirst, Both.First.steps());
    ASSIGN_OR_RETURN(const Steps *RunOfSecond, Both.Second.steps());
    std::vector<Cause> Suspects;
    for (unsigned Point = Points.Good; Point < Points.Bad; ++Point) {
      const Gap &From = Gaps[Point], &To = Gaps[Point + 1];
      Cause Next{.IsInFirst = To.InFirst > From.InFirst,
                 .IsInSecond = To.InSecond > From.InSecond};
      Next.Pass =
          Next.IsInSecond ? OfSecond[From.InSecond] : OfFirst[From.InFirst];
      if (Next.IsInFirst) {
        ASSIGN_OR_RETURN(Next.StepOfFirst,
                         locate(Both.First, OfFirst, From.InFirst));
      }
      if (Next.IsInSecond) {
        ASSIGN_OR_RETURN(Next.StepOfSecond,
                         locate(Both.Second, OfSecond, From.InSecond));
      }
      bool IsQuiet =
          (!Next.IsInFirst ||
           (Next.StepOfFirst && (*RunOfFirst)[*Next.StepOfFirst].is_quiet())) &&
          (!Next.IsInSecond || (Next.StepOfSecond &&
                                (*RunOfSecond)[*Next.StepOfSecond].is_quiet()));
      bool IsHelper =
          finishesAllocation(Next.Pass) ||
          contains(Next.Pass.pass_label(), "Allocation Pass Scoring");
      if (Points.Bad == Points.Good + 1 || startsAllocation(Next.Pass) ||
          (!IsQuiet && !IsHelper))
        Suspects.push_back(std::move(Next));
    }
    return Suspects;
  }

  absl::StatusOr<std::string> codeAt(const std::string &Input,
                                     size_t InSecond) const {
    if (OfSecond.isInIR(InSecond) && Both.Second.hasOptimizer())
      return Both.list(Input, "");
    return OfSecond.isInIR(InSecond) ? Input
                                     : bodyOf(Input, Both.Meter.Function);
  }

  void addCrossing(Cause &Found, unsigned Point, double Result) const {
    const auto [InFirst, InSecond] = Gaps[Point];
    v1::MetricGap::Crossing &New = Found.Crossings.emplace_back();
    if (Point > 0 && Point + 1 < Gaps.size()) {
      New.set_stop(range(OfFirst, 0, InFirst)[0]);
      New.set_start(range(OfSecond, InSecond, OfSecond.size())[0]);
      New.set_is_in_ir(OfFirst.isInIR(InFirst));
    }
    New.set_limit(AllPasses);
    New.set_skip(AllPasses);
    New.set_figure(Result);
  }

  absl::StatusOr<Cause> blame(Bounds Points) {
    ASSIGN_OR_RETURN(std::vector<Cause> Suspects, suspectsBetween(Points));
    if (Suspects.size() != 1)
      return Cause();
    Cause Found = Suspects[0];
    addCrossing(Found, Points.Good, Between.Early);
    std::optional<double> Result = Between.Early;
    // Machine IR does not hold all that passes hand on, which can change the
    // result by itself. So the second compiler stops after the pass too.
    if (const size_t To = Gaps[Points.Bad].InSecond;
        Points.Bad + 1 < Gaps.size()) {
      addCrossing(Found, Points.Bad, Between.Late);
      ASSIGN_OR_RETURN(std::string After,
                       advance(Both.Second, OfSecond, Inputs[Points.Good],
                               Gaps[Points.Good].InSecond, To));
      ASSIGN_OR_RETURN(Result, finish(After, To));
      ASSIGN_OR_RETURN(Found.CodeOfFirst, codeAt(Inputs[Points.Bad], To));
      ASSIGN_OR_RETURN(Found.CodeOfSecond, codeAt(After, To));
    }
    // If the pass does the same in both, the flip is only from crossing over.
    if (!Result || !Between.isExplainedFrom(*Result))
      return Cause();
    Found.IsConfirmed = true;
    Found.Cost = Between.costFrom(*Result);
    return Found;
  }

  const Crossing &Both;
  Flip Between;
  const Schedule OfFirst, OfSecond;
  /// The points of the search.
  std::vector<Gap> Gaps{{}};
  /// What the first compiler hands on at a point.
  std::map<unsigned, std::string> Inputs;
};

} // namespace

absl::StatusOr<Cause> crossInCodegen(const Crossing &Both, Flip Between,
                                     const std::string &Module) {
  ASSIGN_OR_RETURN(v1::Report OfFirst, Both.First.listLlcPasses(Module));
  ASSIGN_OR_RETURN(v1::Report OfSecond, Both.Second.listLlcPasses(Module));
  return CodegenSearch(Both, Between, Module, OfFirst, OfSecond).run();
}

} // namespace passblame
