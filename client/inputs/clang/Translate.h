#ifndef PASSBLAME_CLIENT_INPUTS_CLANG_TRANSLATE_H
#define PASSBLAME_CLIENT_INPUTS_CLANG_TRANSLATE_H

#include "client/inputs/ToolCommand.h"
#include "client/inputs/clang/Driver.h"

namespace passblame {

/// The opt command, piped into llc, that does what clang does after its front
/// end. Its input is clang's own.
PastedCommand translate(const Compilation &Run);

} // namespace passblame

#endif
