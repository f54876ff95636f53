#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_PROGRAM_FORMAT_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_PROGRAM_FORMAT_H

#include "pipelines/linked/evaluator/machine/Machine.h"

namespace passblame::evaluator {

/// Returns the string at \p Address, up to \p Limit bytes. This and the next
/// return nothing if they halt the machine.
std::optional<std::string> readString(Machine &In, const Lane &Address,
                                      uint64_t Limit = UINT64_MAX);

/// Returns what printf makes of a format and the values that follow it.
std::optional<std::string> formatted(Machine &In,
                                     llvm::ArrayRef<Lanes> Arguments);

} // namespace passblame::evaluator

#endif
