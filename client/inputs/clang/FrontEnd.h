// Runs the user's clang, which writes to the scratch file Output.

#ifndef PASSBLAME_CLIENT_INPUTS_CLANG_FRONTEND_H
#define PASSBLAME_CLIENT_INPUTS_CLANG_FRONTEND_H

#include "client/inputs/Draft.h"
#include "client/inputs/clang/Driver.h"

namespace passblame {

/// Runs only the preprocessor, and returns the files that it finds. Empty if it
/// fails.
std::vector<std::filesystem::path> listSources(Compilation Run,
                                               const std::string &Output,
                                               const v1::Request &Template);

/// Returns the module as the first pass would get it. Fails with
/// FailedPrecondition if the source does not compile, or with Aborted if the
/// front end crashes or is killed.
absl::StatusOr<std::string> runFrontEnd(Compilation Run,
                                        const std::string &Output,
                                        const v1::Request &Template);

/// Runs all of \p Run, and adds its output or its failure to \p Command.
absl::Status addClangsResult(const Compilation &Run, const std::string &Output,
                             const v1::Request &Template, Draft &Command);

} // namespace passblame

#endif
