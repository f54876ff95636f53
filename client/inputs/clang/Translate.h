#ifndef PASSBLAME_CLIENT_INPUTS_CLANG_TRANSLATE_H
#define PASSBLAME_CLIENT_INPUTS_CLANG_TRANSLATE_H

#include "client/inputs/Draft.h"
#include "client/inputs/clang/Driver.h"

namespace passblame {

/// Returns the opt command, followed by llc, that does what clang does after
/// its front end. Its module has the name of clang's source.
Draft translate(const Compilation &Run);

} // namespace passblame

#endif
