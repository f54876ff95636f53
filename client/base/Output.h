// Writes the files that the user asks for. Each appears whole or not at all,
// and never replaces an input or a database.

#ifndef PASSBLAME_CLIENT_BASE_OUTPUT_H
#define PASSBLAME_CLIENT_BASE_OUTPUT_H

#include "support/Status.h"

#include <functional>
#include <map>
#include <string>

namespace passblame {

/// Fails if \p Path cannot be written, or is a file that passblame keeps. From
/// then on, checkInput refuses it.
absl::Status reserveOutput(const std::string &Path);
absl::Status checkNoDatabase(const std::string &Output);

/// Fails for the reserved output, and for a database.
absl::Status checkInput(const std::string &Path);

/// Writes standard output for "-".
absl::Status writeOutput(const std::string &Path, std::string_view Content);

/// Takes the next piece of a file. Returns false if it cannot be written.
using Append = std::function<bool(std::string_view)>;
/// Writes what \p Produce appends, to a file that only its owner can read.
absl::Status
writePrivateOutput(const std::string &Path,
                   const std::function<absl::Status(const Append &)> &Produce);

/// Fails unless \p Folder is new or empty, and can be written.
absl::Status checkOutputFolder(const std::string &Folder);
/// The file called \p Program is made executable.
absl::Status writeOutputFolder(const std::string &Folder,
                               const std::map<std::string, std::string> &Files,
                               const std::string &Program);

} // namespace passblame

#endif
