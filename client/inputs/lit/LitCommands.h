// Finds the opt and llc commands in a test's RUN lines, and what each reads.

#ifndef PASSBLAME_CLIENT_INPUTS_LIT_LITCOMMANDS_H
#define PASSBLAME_CLIENT_INPUTS_LIT_LITCOMMANDS_H

#include "client/inputs/Draft.h"

#include <span>

namespace passblame {

/// Returns at least one draft for each line, with the test's text as its
/// CommandLine. A line or command that cannot be run is an unchecked draft.
std::vector<Draft> findLitCommands(std::span<const std::string> RunLines,
                                   const std::string &TestPath);

} // namespace passblame

#endif
