#ifndef PASSBLAME_CLIENT_REQUESTOPTIONS_H
#define PASSBLAME_CLIENT_REQUESTOPTIONS_H

#include "client/Connection.h"
#include "client/command/PastedCommand.h"

#include <map>
#include <optional>
#include <vector>

namespace passblame {

/// What a person says about a request: a file and a pipeline, or a pasted
/// command.
struct RequestOptions {
  std::string File;
  std::optional<std::string> Pipeline;
  /// The words after "--".
  std::optional<std::vector<std::string>> Command;
  std::vector<std::string> Plugins;
  std::vector<std::string> Llvms;
  std::vector<std::string> Checks;
  std::string DebugInfo = "auto";
  bool WritesText = false;
  bool Codegen = false;
  bool Exhaustive = false;
  double Timeout = 300;
  unsigned MemoryLimit = 0;
  bool NoCache = false;
  std::map<std::string, std::string> Labels;
};

/// A request whose files have not been sent yet.
struct Draft {
  v1::Request Request;
  /// At least one; an empty name stands for the default.
  std::vector<std::string> Llvms;
  /// The module's path, or "-".
  std::string Input;
  std::vector<std::string> SideFiles;
};

PastedCommand commandForFile(const std::string &File,
                             const std::optional<std::string> &Pipeline);

absl::StatusOr<Draft> draftRequest(const RequestOptions &Options);
/// With \p Command in place of the file or the command in \p Options.
Draft draftRequest(const RequestOptions &Options, PastedCommand Command);

absl::StatusOr<std::string> readModule(const Draft &Drafted);

/// Sends the side files, and names them in the request.
absl::Status provideSideFiles(Draft &Drafted, Connection &To);

} // namespace passblame

#endif
