#ifndef PASSBLAME_CLIENT_SEARCHES_REPRO_SCRIPT_H
#define PASSBLAME_CLIENT_SEARCHES_REPRO_SCRIPT_H

#include "support/repro/ReproCase.h"

namespace passblame {

/// Returns repro.sh, which exits with 0 exactly if \p Case shows the finding.
std::string script(const ReproContext &Context, const ReproCase &Case);

} // namespace passblame

#endif
