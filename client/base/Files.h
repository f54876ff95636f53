#ifndef PASSBLAME_CLIENT_BASE_FILES_H
#define PASSBLAME_CLIENT_BASE_FILES_H

#include "support/Status.h"
#include "support/text/Strings.h"

#include <string>
#include <vector>

namespace passblame {

/// Reads standard input for "-".
absl::StatusOr<std::string> readContent(const std::string &Path);

/// The lines of a text file, without their margins, and without those that are
/// empty or start with #. A NUL ends a line too.
absl::StatusOr<std::vector<std::string>> readList(const std::string &Path);

/// Without its byte order mark.
absl::StatusOr<std::string> readText(const std::string &Path);

bool isUtf16(std::string_view Content);

/// Writes in place, and standard output for "-". Output.h has the functions for
/// the user's files.
absl::Status writeContent(const std::string &Path, std::string_view Content);

/// \p Text as valid UTF-8, which every string in a message has to be.
std::string escapeIfBinary(const std::string &Text);

} // namespace passblame

#endif
