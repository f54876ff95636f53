#ifndef PASSBLAME_PIPELINES_BLAME_COMPILERREPLAY_H
#define PASSBLAME_PIPELINES_BLAME_COMPILERREPLAY_H

#include "pipelines/blame/Investigation.h"

namespace passblame {

/// If the request replays a compiler's command, compares the run of the module
/// as given with what that compiler did. A replay that does something else
/// cannot show that the compiler's run is clean.
void compareWithCompiler(Investigation &Inv, const v1::RunResult &AsGiven);

} // namespace passblame

#endif
