#ifndef PASSBLAME_CLIENT_CLI_SOURCELINES_H
#define PASSBLAME_CLIENT_CLI_SOURCELINES_H

#include "client/cli/RequestOptions.h"

namespace passblame {

/// If \p Report says that a program has undefined behaviour, but not at which
/// line, this compiles the clang command of \p Options again to find that.
void addSourceLine(v1::Report &Report, RequestOptions Options,
                   InputContext Context);

} // namespace passblame

#endif
