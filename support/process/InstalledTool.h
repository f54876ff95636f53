// Finds out what a compiler on this machine is, by asking it.

#ifndef PASSBLAME_SUPPORT_PROCESS_INSTALLEDTOOL_H
#define PASSBLAME_SUPPORT_PROCESS_INSTALLEDTOOL_H

#include "support/Status.h"

#include <filesystem>
#include <vector>

namespace passblame {

struct InstalledTool {
  /// The real program, behind any links and wrapper scripts.
  std::filesystem::path Path;
  /// Of its LLVM. Empty if it names none.
  std::string Version;
  /// All programs and libraries that it has loaded.
  std::vector<std::string> Files;
  /// Of the program that was asked.
  int Status = 0;
  std::string Answer;

  /// Empty if LLVM is linked statically.
  std::string llvmLibrary() const;
};

/// A shell command that prints a compiler's version, and what it loads.
std::string versionQuestion(const std::vector<std::string> &Words);

/// Runs \p Question in \p Folder. It is for the program \p Path.
InstalledTool inspectTool(const std::filesystem::path &Path,
                          const std::string &Question,
                          const std::filesystem::path &Folder = {});

/// The ELF build ID of a file. Without one, what changes whenever it is
/// written.
std::string buildIdOf(const std::filesystem::path &File);

} // namespace passblame

#endif
