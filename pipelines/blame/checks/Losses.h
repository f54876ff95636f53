#ifndef PASSBLAME_PIPELINES_BLAME_CHECKS_LOSSES_H
#define PASSBLAME_PIPELINES_BLAME_CHECKS_LOSSES_H

#include "pipelines/blame/Runner.h"
#include "pipelines/linked/drivers/Input.h"

namespace passblame {

/// Runs the loss checks that \p Request asks for, after the others.
llvm::Error blameLosses(const v1::Request &Request, const Input &In,
                        Runner &Runs, Outcome &Found, v1::Report &Report);

} // namespace passblame

#endif
