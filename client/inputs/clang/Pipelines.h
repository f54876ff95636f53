#ifndef PASSBLAME_CLIENT_INPUTS_CLANG_PIPELINES_H
#define PASSBLAME_CLIENT_INPUTS_CLANG_PIPELINES_H

#include "client/inputs/Input.h"
#include "client/inputs/clang/Driver.h"

namespace passblame {

/// Says how the passes of \p Replay differ from those that clang lists for
/// \p Run, or returns an empty string. Comparing outputs is not enough: that
/// misses a pass which changes nothing in the end, but can still go wrong.
absl::StatusOr<std::string> comparePipelines(const Compilation &Run,
                                             const Draft &Replay,
                                             const InputContext &Context);

} // namespace passblame

#endif
