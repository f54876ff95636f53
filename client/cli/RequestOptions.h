// The options that say what to check, and how. They are translated here, and no
// code outside this folder sees them.

#ifndef PASSBLAME_CLIENT_CLI_REQUESTOPTIONS_H
#define PASSBLAME_CLIENT_CLI_REQUESTOPTIONS_H

#include "client/inputs/Input.h"

namespace passblame {

struct RequestOptions {
  std::vector<std::string> Files;
  /// The words after "--".
  std::optional<std::vector<std::string>> Command;
  /// "thin" or "full", for a link.
  std::string Lto;
  std::vector<std::string> Pipelines, Targets, Llvms;
  std::vector<std::string> Plugins, Checks, Metadata;
  std::string DebugInfo = "auto";
  bool WritesText = false, Codegen = false, Exhaustive = false;
  /// Zero leaves a limit to the service.
  double Timeout = 0;
  unsigned MemoryLimit = 0;
  bool NoCache = false;
  std::map<std::string, std::string> Labels;

  absl::StatusOr<InputContext> makeContext(Connection &Service) const;
  /// Returns the drafts for the file, the link or the command that is named.
  Drafts readInput(const InputContext &Context) const;
};

} // namespace passblame

#endif
