#ifndef PASSBLAME_PIPELINES_STOCK_LOG_STACK_H
#define PASSBLAME_PIPELINES_STOCK_LOG_STACK_H

#include "proto/report.pb.h"

namespace passblame {

/// Adds the frames that LLVM or rustc has printed in \p Lines as it died, from
/// the one that failed outwards.
void addStack(const std::vector<std::string> &Lines, v1::Finding &Crash);

} // namespace passblame

#endif
