#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_PROGRAM_PROGRAM_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_PROGRAM_PROGRAM_H

#include "pipelines/linked/evaluator/code/Snapshot.h"
#include "proto/report.pb.h"

namespace passblame::evaluator {

/// Runs `main` without arguments or input. \p As says whether as the code
/// before the passes, which has to keep every rule, or as code after one. \p
/// Live is the module that the snapshot is of.
v1::ProgramRun runProgram(const Snapshot &Module, const llvm::Module &Live,
                          Side As);

} // namespace passblame::evaluator

#endif
