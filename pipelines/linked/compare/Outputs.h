#ifndef PASSBLAME_PIPELINES_LINKED_COMPARE_OUTPUTS_H
#define PASSBLAME_PIPELINES_LINKED_COMPARE_OUTPUTS_H

#include "llvm/Support/Error.h"

namespace passblame {

/// Names the first section of two objects, or function of two modules, in which
/// their code or data differs. Empty if there is none. Debug info and generated
/// names do not count.
llvm::Expected<std::string> firstDifference(llvm::StringRef A,
                                            llvm::StringRef B);

} // namespace passblame

#endif
