#ifndef PASSBLAME_CLIENT_INPUTS_COMPILATIONDATABASE_H
#define PASSBLAME_CLIENT_INPUTS_COMPILATIONDATABASE_H

#include "client/sweep/Corpus.h"

namespace passblame {

/// An input for each source of a compilation database, with all its commands.
absl::StatusOr<std::vector<CorpusInput>>
readCompileCommands(const std::string &Path);

} // namespace passblame

#endif
