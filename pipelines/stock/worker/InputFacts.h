#ifndef PASSBLAME_PIPELINES_STOCK_WORKER_INPUTFACTS_H
#define PASSBLAME_PIPELINES_STOCK_WORKER_INPUTFACTS_H

#include "pipelines/blame/Runner.h"
#include "pipelines/stock/Job.h"

#include <variant>

namespace passblame {

/// Looks at the module and the options, without starting a program. Returns a
/// reason for a file that is plainly no module.
std::variant<InputFacts, v1::Reason> gatherFacts(const Job &Work);

} // namespace passblame

#endif
