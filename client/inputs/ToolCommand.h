#ifndef PASSBLAME_CLIENT_INPUTS_TOOLCOMMAND_H
#define PASSBLAME_CLIENT_INPUTS_TOOLCOMMAND_H

#include "proto/request.pb.h"
#include "support/Status.h"

#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <vector>

namespace passblame {

/// What the client has to know about an opt or llc command: whatever names a
/// file on this machine. LLVM's own parser reads the rest, in the worker.
struct PastedCommand {
  v1::Tool Tool = v1::TOOL_OPT;
  /// The toolchain. Parsing gives the version in the tool's name, if any.
  std::string Llvm;
  /// "-" for standard input.
  std::string Input = "-";
  std::vector<std::string> Arguments;
  std::vector<std::string> Plugins;

  /// The rest is for a command that stands for a compiler or a linker. With a
  /// level, llc follows opt.
  std::optional<unsigned> CodegenLevel;
  v1::Tuning Tuning;
  std::string ThinIndex;
  v1::Origin Origin;
  /// Besides those that the arguments name.
  std::vector<std::string> SideFiles;
  /// The content of the files that are in no folder, by name.
  std::map<std::string, std::string> Captured;
  /// Where the others are. Empty for here.
  std::filesystem::path Folder;

  /// The content of its input, or of a side file.
  absl::StatusOr<std::string> read(const std::string &Name) const;
  /// Has it compile for \p Triple, whatever target it names itself.
  void retarget(const std::string &Triple);
};

/// \p Words start with the tool. Its -o is dropped: checking a command must not
/// overwrite what the command wrote.
absl::StatusOr<PastedCommand> parseCommand(std::span<const std::string> Words);

/// The existing files that \p Arguments seem to name, such as profiles.
std::vector<std::string> namedFiles(std::span<const std::string> Arguments,
                                    const std::filesystem::path &Folder = {});

} // namespace passblame

#endif
