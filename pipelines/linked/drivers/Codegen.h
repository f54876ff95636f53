#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_CODEGEN_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_CODEGEN_H

#include "pipelines/linked/drivers/Input.h"
#include "pipelines/linked/drivers/PassTracker.h"

namespace passblame {

/// Does what llc does to \p In, and returns what it writes. Machine IR becomes
/// the run's twin here, with debug info from \p Source.
llvm::Expected<std::string> runCodegen(Input &In, v1::DebugInfo Source,
                                       PassTracker &Tracker);

} // namespace passblame

#endif
