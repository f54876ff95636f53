#include "support/text/WrongCode.h"

#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>

namespace passblame {

static std::string describeDifference(const v1::Counterexample &Shown) {
  switch (Shown.difference()) {
  case v1::DIFFERENCE_UNDEFINED_BEHAVIOR:
    return fmt::format("it {} before, but has undefined behaviour after: it {}",
                       Shown.before(), Shown.after());
  case v1::DIFFERENCE_ACTION:
    return fmt::format("it {} before, but {} after", Shown.before(),
                       Shown.after());
  case v1::DIFFERENCE_PROGRAM:
    return fmt::format("the program {} before, but {} after", Shown.before(),
                       Shown.after());
  default:
    return fmt::format("{} is {} before, but {} after", Shown.subject(),
                       Shown.before(), Shown.after());
  }
}

std::string describe(const v1::Counterexample &Shown,
                     const std::string &Function) {
  constexpr int MaxInputs = 24;
  std::string Text = describeDifference(Shown);
  if (!Shown.undefined_at().empty())
    Text += "\n  at: " + Shown.undefined_at();
  if (!Shown.poison_from().empty())
    Text += "\n  the poison is from: " + Shown.poison_from();
  bool IsCaller = Shown.function() != Function &&
                  Shown.difference() != v1::DIFFERENCE_PROGRAM;
  if (IsCaller)
    Text += fmt::format("\nwhen @{} is the first function to be called",
                        Shown.function());
  if (!Shown.inputs().empty() || Shown.rest_is_zero())
    Text += "\nwith this input:";
  for (int N = 0; N < std::min(Shown.inputs_size(), MaxInputs); ++N)
    Text += fmt::format("\n  {} = {}", Shown.inputs(N).name(),
                        Shown.inputs(N).value());
  if (Shown.inputs_size() > MaxInputs)
    Text += fmt::format("\n  and {} more, which --format json lists",
                        Shown.inputs_size() - MaxInputs);
  if (Shown.rest_is_zero())
    Text += "\n  anything else that it reads is 0";
  return Text;
}

static const char *describeGap(v1::Obstacle Obstacle) {
  switch (Obstacle) {
  case v1::OBSTACLE_NOT_REACHED:
    return "that no input reached";
  case v1::OBSTACLE_UNDEFINED_BEFORE:
    return "where the inputs had undefined behaviour already";
  case v1::OBSTACLE_UNSUPPORTED:
    return "with IR that the evaluator cannot run";
  case v1::OBSTACLE_CHOICE:
    return "with a value that LLVM may choose or the evaluator cannot compute";
  case v1::OBSTACLE_OUT_OF_FUEL:
    return "that ran too long";
  case v1::OBSTACLE_LIBRARY_CALL:
    return "relying on what a library function does";
  case v1::OBSTACLE_RELIES_ON_CALLERS:
    return "relying on what callers do";
  case v1::OBSTACLE_MEANT_TO_CHANGE:
    return "by a pass that is meant to change behaviour";
  case v1::OBSTACLE_OUTSIDE_FUNCTIONS:
    return "to globals or declarations, and not to a function's code";
  case v1::OBSTACLE_ALREADY_WRONG:
    return "to a function in which wrong code was already found";
  case v1::OBSTACLE_THREADS_OR_ASSEMBLY:
    return "to inline assembly, fences or atomic orderings";
  case v1::OBSTACLE_NOT_DUMPED:
    return "whose pass no IR dump shows";
  case v1::OBSTACLE_OLDER_RULES:
    return "that depend on poison rules which were not yet settled in this "
           "LLVM";
  default:
    return "for other reasons";
  }
}

std::string describeGaps(const v1::Judged &Judged) {
  std::vector<v1::Judged::Gap> Gaps(Judged.gaps().begin(), Judged.gaps().end());
  std::ranges::sort(Gaps, std::greater(), &v1::Judged::Gap::changes);
  std::vector<std::string> Parts;
  Parts.reserve(Gaps.size());
  for (const v1::Judged::Gap &Gap : Gaps)
    Parts.push_back(fmt::format("{} change{} {}", Gap.changes(),
                                Gap.changes() == 1 ? "" : "s",
                                describeGap(Gap.obstacle())));
  return fmt::to_string(fmt::join(Parts, "; "));
}

std::string describe(const v1::Judged &Judged) {
  if (!Judged.changes())
    return "wrong-code had no change to judge";
  std::string Text =
      fmt::format("wrong-code judged {} of {} change{} to IR", Judged.judged(),
                  Judged.changes(), Judged.changes() == 1 ? "" : "s");
  return Judged.gaps().empty() ? Text
                               : Text + ". Not judged: " + describeGaps(Judged);
}

static std::string describePlace(const v1::ProgramRun::Place &At) {
  return fmt::format("{}in {} (`{}`)",
                     At.source().empty() ? "" : "at " + At.source() + ", ",
                     At.function(), At.instruction());
}

static std::string whatStops(const v1::ProgramRun &Run) {
  if (Run.has_undefined_behavior())
    return "it " + Run.undefined_behavior();
  if (!Run.detail().empty())
    return "it " + Run.detail();
  if (Run.obstacle() == v1::OBSTACLE_OUT_OF_FUEL)
    return "it needs too much time or memory";
  if (Run.obstacle() == v1::OBSTACLE_CHOICE)
    return "it depends on an address, an argument or another value that the "
           "evaluator cannot know";
  return "the evaluator cannot run it";
}

std::string describeEnd(const v1::ProgramRun &Run) {
  std::string Text = whatStops(Run);
  if (!Run.end().instruction().empty())
    Text += " " + describePlace(Run.end());
  if (!Run.poison_from().instruction().empty())
    Text += "; the poison is created " + describePlace(Run.poison_from());
  return Text;
}

v1::Counterexample compareRuns(const v1::ProgramRun &Right,
                               const v1::ProgramRun &Wrong) {
  v1::Counterexample Shown;
  Shown.set_difference(v1::DIFFERENCE_PROGRAM);
  Shown.set_function("main");
  size_t Same = std::ranges::mismatch(Right.output(), Wrong.output()).in1 -
                Right.output().begin();
  bool DiffersInOutput = Wrong.has_exit_status()
                             ? Right.output() != Wrong.output()
                             : Same < Wrong.output().size();
  size_t Start = Same ? Right.output().rfind('\n', Same - 1) + 1 : 0;
  auto Does = [&](const v1::ProgramRun &Run) {
    constexpr size_t MaxLine = 200;
    std::string Line =
        Run.output().substr(Start, Run.output().find('\n', Start) - Start);
    if (DiffersInOutput && Start == Run.output().size())
      return std::string("prints no more");
    if (DiffersInOutput)
      return fmt::format("prints {:?}", Line.substr(0, MaxLine));
    if (Run.has_exit_status())
      return fmt::format("exits with {}", Run.exit_status());
    return fmt::format("has undefined behaviour (it {})",
                       Run.undefined_behavior());
  };
  Shown.set_before(Does(Right));
  Shown.set_after(Does(Wrong));
  if (!DiffersInOutput) {
    Shown.set_undefined_at(Wrong.end().instruction());
    Shown.set_poison_from(Wrong.poison_from().instruction());
  }
  return Shown;
}

} // namespace passblame
