#ifndef PASSBLAME_CLIENT_COMMAND_PASTEDCOMMAND_H
#define PASSBLAME_CLIENT_COMMAND_PASTEDCOMMAND_H

#include "proto/Status.h"
#include "proto/request.pb.h"

#include <span>
#include <vector>

namespace passblame {

/// What the client has to know about an opt or llc command: whatever names a
/// file on this machine. LLVM's own parser reads the rest, in the worker.
struct PastedCommand {
  v1::Tool Tool = v1::TOOL_OPT;
  /// The version in the tool's name or path, if any.
  std::string Llvm;
  /// "-" for standard input.
  std::string Input = "-";
  std::vector<std::string> Arguments;
  std::vector<std::string> Plugins;
};

/// \p Words start with the tool. Its -o is dropped: checking a command must not
/// overwrite what the command wrote.
absl::StatusOr<PastedCommand> parseCommand(std::span<const std::string> Words);

/// The existing files that \p Arguments seem to name, such as profiles.
std::vector<std::string> namedFiles(std::span<const std::string> Arguments);

} // namespace passblame

#endif
