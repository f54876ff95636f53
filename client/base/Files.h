#ifndef PASSBLAME_CLIENT_BASE_FILES_H
#define PASSBLAME_CLIENT_BASE_FILES_H

#include "support/Status.h"
#include "support/text/Strings.h"

#include <string>
#include <vector>

namespace passblame {

/// Reads standard input for "-".
absl::StatusOr<std::string> readContent(const std::string &Path);

/// The FailedPrecondition error for a file that cannot be read.
absl::Status cannotRead(const std::string &Path, const std::string &Cause);
/// The message of \p Error, without the file's name if cannotRead made it.
std::string withoutPath(const absl::Status &Error);

/// Returns the trimmed lines of a text file, except for those that are empty or
/// start with #. A NUL ends a line too.
absl::StatusOr<std::vector<std::string>> readList(const std::string &Path);

/// Rejects UTF-16, and drops the byte order mark of UTF-8.
absl::StatusOr<std::string> readText(const std::string &Path);

bool isUtf16(std::string_view Content);

/// Writes a temporary file in place, or standard output for "-". Output.h has
/// the functions that write the user's files.
absl::Status writeContent(const std::string &Path, std::string_view Content);

} // namespace passblame

#endif
