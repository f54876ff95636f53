// Shrinks the pipeline and the module of a case.

#ifndef PASSBLAME_CLIENT_SEARCHES_REDUCE_H
#define PASSBLAME_CLIENT_SEARCHES_REDUCE_H

#include "client/searches/repro/CaseRunner.h"

namespace passblame {

/// The program that llvm-reduce runs on each candidate.
std::filesystem::path reduceTestProgram();

/// Returns a reduced case that the stock tools replay. If there is none, it
/// returns \p Isolated, and adds a note to \p Summary. \p Whole and \p Isolated
/// are as isolate() has left them.
absl::StatusOr<ReproCase> reduce(CaseRunner &Runner, const ReproCase &Whole,
                                 const ReproCase &Isolated,
                                 double BudgetSeconds,
                                 v1::ReproSummary &Summary);

struct Reduced {
  ReproCase Case;
  /// As that case shows it.
  v1::Finding Finding;
};
/// Shrinks only the module, and does not try the stock tools. Returns nothing
/// if no candidate has shown the finding.
absl::StatusOr<std::optional<Reduced>> reduceModule(CaseRunner &Runner,
                                                    const ReproCase &Whole,
                                                    double BudgetSeconds,
                                                    v1::ReproSummary &Summary);

} // namespace passblame

#endif
