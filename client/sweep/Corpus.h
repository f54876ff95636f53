// Turns folders, files and lists into the inputs of a sweep.

#ifndef PASSBLAME_CLIENT_SWEEP_CORPUS_H
#define PASSBLAME_CLIENT_SWEEP_CORPUS_H

#include "proto/report.pb.h"
#include "support/Status.h"

#include <vector>

namespace passblame {

struct CorpusOptions {
  std::vector<std::string> Paths, Includes, Excludes;
};

struct CorpusInput {
  std::string Path;
  /// The end of the path that is the same wherever the corpus lies.
  size_t NameStart = 0;
  uint64_t Size = 0;
  /// Why there is nothing to read, if there is not.
  v1::Verdict Verdict = v1::VERDICT_UNSPECIFIED;
  std::string Reason;
  /// For a source of a compilation database.
  struct Command {
    std::string Folder;
    std::vector<std::string> Words;
    bool operator==(const Command &) const = default;
  };
  std::vector<Command> Commands;
};

/// Sorted by path, so that every shard has the same list. The
/// compile_commands.json of a named folder is skipped without \p
/// TakesCompilations.
absl::StatusOr<std::vector<CorpusInput>>
findInputs(const CorpusOptions &Options, bool TakesCompilations);

} // namespace passblame

#endif
