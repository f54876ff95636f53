#ifndef PASSBLAME_PIPELINES_BLAME_COMPILERREPLAY_H
#define PASSBLAME_PIPELINES_BLAME_COMPILERREPLAY_H

#include "pipelines/blame/Runner.h"

namespace passblame {

/// Holds the run of the module as given against what its compiler did. A replay
/// that does something else cannot show that the compiler's run is clean.
void compareReplay(const v1::Origin &Compiler, const v1::RunResult &AsGiven,
                   Outcome &Found, v1::Report &Report);

} // namespace passblame

#endif
