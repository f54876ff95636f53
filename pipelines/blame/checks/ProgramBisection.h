// Runs a module's `main` in the evaluator, before and after the passes.

#ifndef PASSBLAME_PIPELINES_BLAME_CHECKS_PROGRAMBISECTION_H
#define PASSBLAME_PIPELINES_BLAME_CHECKS_PROGRAMBISECTION_H

#include "pipelines/blame/Investigation.h"

namespace passblame {

/// Sets Report.program, if there is a `main`. No pass can be blamed for a
/// program that has undefined behaviour from the start.
Rejection runOriginalProgram(Investigation &Inv);

/// Sets Report.program_is_kept. Returns whether the program is known to behave
/// differently after the passes.
bool runOptimizedProgram(Investigation &Inv);

/// For such a program, returns a finding for one of the run's \p Executions
/// that changes it, unless it may be the consequence of one that is \p Known.
std::optional<v1::Finding> bisectProgram(Investigation &Inv,
                                         unsigned Executions,
                                         const std::vector<v1::Finding> &Known);

} // namespace passblame

#endif
