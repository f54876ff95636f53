#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_REPORT_COUNTEREXAMPLE_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_REPORT_COUNTEREXAMPLE_H

#include "pipelines/linked/evaluator/judge/Trial.h"

namespace passblame::evaluator {

/// \p Runs have stopped at \p Found. \p Live is the module after the change.
v1::Counterexample describe(Trial &Runs, const Mismatch &Found,
                            const llvm::Module &Live);

/// Returns v1::Counterexample::driver.
std::string driverFor(Trial &Runs, const Mismatch &Found,
                      const llvm::Module &Live);

} // namespace passblame::evaluator

#endif
