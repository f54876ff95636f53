#ifndef PASSBLAME_CLIENT_INPUTS_CLANG_PIPELINES_H
#define PASSBLAME_CLIENT_INPUTS_CLANG_PIPELINES_H

#include "client/inputs/Input.h"
#include "client/inputs/clang/Driver.h"

namespace passblame {

/// How the passes of \p Replay differ from those that clang says it runs. Empty
/// if they do not. Equal output would not show a pass that has nothing to do in
/// the end, but can still go wrong.
absl::StatusOr<std::string> comparePipelines(const Compilation &Run,
                                             const PastedCommand &Replay,
                                             const RequestOptions &Options,
                                             Connection &To);

} // namespace passblame

#endif
