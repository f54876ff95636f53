// Turns folders, files and lists into the inputs of a sweep.

#ifndef PASSBLAME_CLIENT_SWEEP_CORPUS_H
#define PASSBLAME_CLIENT_SWEEP_CORPUS_H

#include "client/inputs/Input.h"

namespace passblame {

struct CorpusSelection {
  /// Folders, modules, lists of paths and compilation databases.
  std::vector<std::string> Paths;
  /// Glob patterns.
  std::vector<std::string> Includes, Excludes;
};

struct CorpusInput {
  std::string Path;
  /// From this offset on, the path is the same wherever the corpus lies.
  size_t NameStart = 0;
  uint64_t Size = 0;
  /// These are set if the file cannot be read.
  v1::Verdict Verdict = v1::VERDICT_UNSPECIFIED;
  std::string Reason;
  /// Only a source from a compilation database has these.
  std::vector<BuildCommand> Commands;
  /// Only a file of a build has these.
  std::vector<v1::Step> Steps;
};

/// The result is sorted by path, so that every shard has the same list. Without
/// \p TakesCompilations, a named folder's compile_commands.json is skipped.
absl::StatusOr<std::vector<CorpusInput>>
findInputs(const CorpusSelection &Selection, bool TakesCompilations);

/// Whether \p Named is @FILE, or has the extension of a list of paths.
bool isList(const std::string &Named);

} // namespace passblame

#endif
