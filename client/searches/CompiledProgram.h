// Compares a compiled program with the evaluator's run of its IR. If the IR is
// right after the last pass on it, what differs is the code generator's fault.

#ifndef PASSBLAME_CLIENT_SEARCHES_COMPILEDPROGRAM_H
#define PASSBLAME_CLIENT_SEARCHES_COMPILEDPROGRAM_H

#include "client/connection/Connection.h"

namespace passblame {

/// \p Command is the clang command that \p Checked is about. If it links a
/// program whose IR is right, this links and runs that program, confined. It
/// returns the report of a bisection if the program is wrong, and else \p
/// Checked with a note.
absl::StatusOr<v1::Report>
checkCompiledProgram(Connection &Service, const v1::Job &Checked,
                     const std::vector<std::string> &Command);

} // namespace passblame

#endif
