// A pasted clang command. Its front end runs here. A worker replays the rest as
// an opt command, or else that clang takes up the module itself.

#ifndef PASSBLAME_CLIENT_INPUTS_CLANGCOMMAND_H
#define PASSBLAME_CLIENT_INPUTS_CLANGCOMMAND_H

#include "client/inputs/Input.h"

namespace passblame {

struct ClangInput {
  std::vector<std::string> Command;
  /// Where it runs. Nothing is written there.
  std::filesystem::path Folder;
  /// Set if the user has not typed the command: the files that it may read.
  std::optional<std::vector<std::filesystem::path>> Readable;
};

/// Returns a draft for each LLVM. It runs the front end, for the module. Unless
/// the context says otherwise, it then runs all of the command, for an output
/// to compare the replay with. Fails as askDriver and runFrontEnd do.
Drafts captureCompilation(const ClangInput &In, const InputContext &Context);

/// The same for `check`, where a command that compiles nothing is wrong usage.
Drafts readClangInput(const ClangInput &In, const InputContext &Context);

} // namespace passblame

#endif
