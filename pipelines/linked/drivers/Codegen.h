#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_CODEGEN_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_CODEGEN_H

#include "pipelines/linked/drivers/Input.h"
#include "pipelines/linked/drivers/PassTracker.h"

namespace passblame {

/// Does what llc does to \p In, and returns the output. If the input is machine
/// IR, this also adds or strips its debug info as the run asks. \p Source says
/// where added debug info comes from.
llvm::Expected<std::string> runCodegen(Input &In, v1::DebugInfo Source,
                                       PassTracker &Tracker);

} // namespace passblame

#endif
