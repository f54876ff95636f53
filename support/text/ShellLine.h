// Reads command lines that were written for a POSIX shell, and runs nothing.

#ifndef PASSBLAME_SUPPORT_TEXT_SHELLLINE_H
#define PASSBLAME_SUPPORT_TEXT_SHELLLINE_H

#include "support/Status.h"

#include <string>
#include <vector>

namespace passblame {

struct ShellCommand {
  /// The words have lost their quotes. Nothing in them is expanded.
  std::vector<std::string> Words;
  /// The files of `<` and of `>` or `>>`, if any.
  std::string Input, Output;
  /// Whether the command reads what the previous command writes.
  bool IsPiped = false;
  /// Whether the command has `$` or a backquote where a shell would expand
  /// them.
  bool NeedsShell = false;
};

/// Returns the commands between `|`, `||`, `&&`, `&` and `;`.
absl::StatusOr<std::vector<ShellCommand>> parseShellLine(std::string_view Line);

/// Splits a line in which only quotes and backslashes are special.
absl::StatusOr<std::vector<std::string>> splitWords(std::string_view Line);

/// Whether \p Word is among the words of \p List, which has spaces between
/// them.
bool isOneOf(const std::string &Word, std::string_view List);

} // namespace passblame

#endif
