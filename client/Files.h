#ifndef PASSBLAME_CLIENT_FILES_H
#define PASSBLAME_CLIENT_FILES_H

#include "proto/Status.h"

#include <string>

namespace passblame {

/// Reads standard input for "-".
absl::StatusOr<std::string> readContent(const std::string &Path);

/// Writes standard output for "-".
absl::Status writeContent(const std::string &Path, std::string_view Content);

/// \p Text as valid UTF-8, which every string in a message has to be.
std::string escapeIfBinary(const std::string &Text);

} // namespace passblame

#endif
