#ifndef PASSBLAME_CLIENT_SWEEP_COMPILECOMMANDS_H
#define PASSBLAME_CLIENT_SWEEP_COMPILECOMMANDS_H

#include "client/sweep/Corpus.h"

namespace passblame {

/// An input for each source of a compilation database, with all its commands.
absl::StatusOr<std::vector<CorpusInput>>
readCompileCommands(const std::string &Path);

} // namespace passblame

#endif
