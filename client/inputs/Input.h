#ifndef PASSBLAME_CLIENT_INPUTS_INPUT_H
#define PASSBLAME_CLIENT_INPUTS_INPUT_H

#include "client/connection/Connection.h"
#include "client/inputs/ToolCommand.h"

#include <map>
#include <optional>
#include <vector>

namespace passblame {

/// What a person says about a request: a file and a pipeline, a pasted command,
/// or the objects of a link.
struct RequestOptions {
  /// Several only for a link.
  std::vector<std::string> Files;
  std::optional<std::string> Pipeline;
  /// Empty for the module's own.
  std::string Target;
  /// The words after "--".
  std::optional<std::vector<std::string>> Command;
  /// "thin" or "full", for a link.
  std::string Lto;
  std::vector<std::string> Plugins;
  std::vector<std::string> Llvms;
  std::vector<std::string> Checks;
  std::vector<std::string> Metadata;
  std::string DebugInfo = "auto";
  bool WritesText = false;
  bool Codegen = false;
  bool Exhaustive = false;
  bool KeepsOutput = false;
  /// Whether to run all of a clang command too, to hold the replay against.
  bool ComparesReplay = true;
  /// Zero leaves each to the service.
  double Timeout = 0;
  unsigned MemoryLimit = 0;
  bool NoCache = false;
  std::map<std::string, std::string> Labels;
};

PastedCommand commandForFile(const std::string &File,
                             const std::optional<std::string> &Pipeline);

/// An opt or llc command, with the toolchain that has that program's LLVM
/// unless
/// \p Options name one.
absl::StatusOr<PastedCommand> pastedTool(std::span<const std::string> Words,
                                         const RequestOptions &Options,
                                         Connection &To);

/// One command, except for a ThinLTO link. This runs clang or lld if need be.
absl::StatusOr<std::vector<PastedCommand>>
commandsOf(const RequestOptions &Options, Connection &To);
/// For what takes one module and one LLVM, such as \p Purpose.
absl::StatusOr<PastedCommand>
onlyCommandOf(RequestOptions Options, Connection &To, const char *Purpose);

/// The request, for the first of the LLVMs, without the hashes of its files.
v1::Request draftRequest(const RequestOptions &Options,
                         const PastedCommand &Command);

/// Sends the side files, and names them in \p Request.
absl::Status provideSideFiles(const PastedCommand &Command,
                              v1::Request &Request, Connection &To);
/// The same for the module too.
absl::StatusOr<v1::Request> provideRequest(const RequestOptions &Options,
                                           const PastedCommand &Command,
                                           Connection &To);

} // namespace passblame

#endif
