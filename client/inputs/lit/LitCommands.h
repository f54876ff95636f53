// Finds the opt and llc commands in a test's RUN lines, and what each reads.

#ifndef PASSBLAME_CLIENT_INPUTS_LIT_LITCOMMANDS_H
#define PASSBLAME_CLIENT_INPUTS_LIT_LITCOMMANDS_H

#include "client/inputs/ToolCommand.h"

#include <optional>

namespace passblame {

/// A command to check, or a line or command that cannot be honoured.
struct LitCommand {
  /// As the test has it.
  std::string Text;
  /// Why it is skipped, if it is.
  std::string Obstacle;
  /// Its input is a file, or else only a name for the output of Source.
  PastedCommand Command;
  /// The index of an earlier command.
  std::optional<size_t> Source;
};

/// At least one for each line.
std::vector<LitCommand> findLitCommands(std::span<const std::string> RunLines,
                                        const std::string &TestPath);

} // namespace passblame

#endif
