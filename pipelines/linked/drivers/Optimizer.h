#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_OPTIMIZER_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_OPTIMIZER_H

#include "pipelines/linked/drivers/Input.h"
#include "pipelines/linked/drivers/PassTracker.h"

namespace passblame {

enum class OptOutput { None, AsFlagsSay, ForLlc };

/// Does what opt does to \p In, and returns what it writes.
llvm::Expected<std::string> runOptimizer(Input &In, PassTracker &Tracker,
                                         OptOutput Form);

} // namespace passblame

#endif
