#ifndef PASSBLAME_CLIENT_INPUTS_CLANG_STOCKDRAFT_H
#define PASSBLAME_CLIENT_INPUTS_CLANG_STOCKDRAFT_H

#include "client/inputs/Draft.h"
#include "client/inputs/clang/Driver.h"

namespace passblame {

/// Turns \p Replay, which translate() has made of \p Run, into a draft in which
/// that clang itself takes up the front end's module.
absl::StatusOr<Draft> forStockEngine(Draft Replay, const Compilation &Run,
                                     const std::string &Toolchain);

} // namespace passblame

#endif
