#include "pipelines/blame/checks/ProgramBisection.h"

#include "support/text/WrongCode.h"

namespace passblame {

static v1::RunResult runProgramAt(Investigation &Inv,
                                  std::optional<unsigned> Boundary) {
  v1::RunSpec Spec = specFor(v1::TWIN_AS_GIVEN);
  Spec.mutable_record()->set_program(true);
  Spec.mutable_record()->set_is_program_optimized(Boundary != 0U);
  if (Boundary)
    Spec.set_stop_at(*Boundary);
  return Inv.Runs.run(Spec);
}

Rejection runOriginalProgram(Investigation &Inv) {
  v1::RunResult First = runProgramAt(Inv, 0);
  if (!First.has_program())
    return std::nullopt;
  const v1::ProgramRun &Program = *Inv.Report.mutable_program() =
      First.program();
  if (Program.has_undefined_behavior())
    return makeReason(v1::REASON_PROGRAM_IS_UNDEFINED,
                      {{"detail", describeEnd(Program)}});
  if (Program.has_obstacle())
    Inv.Report.add_notes("`main` was not judged as a program: " +
                         describeEnd(Program));
  return std::nullopt;
}

/// Returns whether \p Later is right, or nothing if it cannot be told.
static std::optional<bool> isRight(const v1::ProgramRun &Later,
                                   const v1::ProgramRun &Original) {
  if (Later.has_exit_status())
    return Later.exit_status() == Original.exit_status() &&
           Later.output() == Original.output();
  if (Later.has_undefined_behavior() ||
      !Original.output().starts_with(Later.output()))
    return false;
  return std::nullopt;
}

bool runOptimizedProgram(Investigation &Inv) {
  const v1::ProgramRun &Original = Inv.Report.program();
  if (!Original.has_exit_status())
    return false;
  v1::ProgramRun Last = runProgramAt(Inv, std::nullopt).program();
  std::optional<bool> IsKept = isRight(Last, Original);
  Inv.Report.set_program_is_kept(IsKept.value_or(false));
  if (!IsKept)
    Inv.Report.add_notes(
        "`main` was not judged as a program after the passes: " +
        describeEnd(Last));
  return !IsKept.value_or(true);
}

std::optional<v1::Finding>
bisectProgram(Investigation &Inv, unsigned Executions,
              const std::vector<v1::Finding> &Known) {
  const v1::ProgramRun &Original = Inv.Report.program();

  unsigned Good = 0, Bad = Executions;
  bool IsGoodSure = true;
  while (Bad - Good > 1) {
    unsigned Middle = Good + (Bad - Good) / 2;
    std::optional<bool> IsRight =
        isRight(runProgramAt(Inv, boundaryAfter(Middle)).program(), Original);
    if (IsRight.value_or(true)) {
      Good = Middle;
      IsGoodSure = IsRight.has_value();
    } else {
      Bad = Middle;
    }
  }
  // What goes wrong at or after a known fault is most likely its consequence.
  if (std::ranges::any_of(Known, [&](const v1::Finding &Each) {
        return Each.execution() <= Bad;
      }))
    return std::nullopt;
  v1::RunResult Again = runProgramAt(Inv, boundaryAfter(Bad));
  if (!IsGoodSure || Again.changes().empty() ||
      Again.changes(0).execution() != Bad ||
      isRight(Again.program(), Original) != false) {
    Inv.addDoubt(v1::REASON_PROGRAM_CHANGES_WITHOUT_PASS);
    return std::nullopt;
  }
  v1::Finding Guilty = Again.changes(0);
  Guilty.set_kind(v1::FINDING_KIND_MISCOMPILE);
  *Guilty.mutable_counterexample() = compareRuns(Original, Again.program());
  return Guilty;
}

} // namespace passblame
