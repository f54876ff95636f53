// A source file with its commands from a compile_commands.json.

#ifndef PASSBLAME_CLIENT_INPUTS_COMPILATIONDATABASE_H
#define PASSBLAME_CLIENT_INPUTS_COMPILATIONDATABASE_H

#include "client/inputs/Input.h"

namespace passblame {

/// Returns the commands of each source in the database at \p Path.
absl::StatusOr<std::map<std::string, std::vector<BuildCommand>>>
parseCompilationDatabase(const std::string &Path);

/// Whether \p Context leaves it to a database's commands what to run.
bool allowsCompilationDatabase(const InputContext &Context);

} // namespace passblame

#endif
