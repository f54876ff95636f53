#ifndef PASSBLAME_PIPELINES_RUN_CODEGEN_H
#define PASSBLAME_PIPELINES_RUN_CODEGEN_H

#include "pipelines/run/Input.h"
#include "pipelines/run/Timeline.h"

namespace passblame {

/// Does what llc does to \p In, and returns what it writes. Machine IR becomes
/// the run's twin here, with debug info from \p Source.
llvm::Expected<std::string> runCodegen(Input &In, v1::DebugInfo Source,
                                       Timeline &Events);

} // namespace passblame

#endif
