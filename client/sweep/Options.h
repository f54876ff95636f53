#ifndef PASSBLAME_CLIENT_SWEEP_OPTIONS_H
#define PASSBLAME_CLIENT_SWEEP_OPTIONS_H

#include "client/inputs/Input.h"
#include "client/sweep/Corpus.h"

namespace passblame {

/// Which findings fail the build.
struct GateOptions {
  std::string Baseline;
  /// A file of group IDs.
  std::string Known;
  bool AcceptsUnchecked = false;
};

struct SlurmOptions {
  /// Zero for a sweep that runs here.
  unsigned Shards = 0;
  /// Where the nodes leave their results. Empty for the current folder.
  std::string Folder;
  std::vector<std::string> SbatchArguments;
  /// The part of this command line that says what to sweep.
  std::vector<std::string> Definition;
};

struct SweepOptions {
  CorpusOptions Corpus;
  /// Without a file or a pipeline.
  RequestOptions Request;
  std::vector<std::string> Pipelines, Targets;
  bool UsesRunLines = false;
  std::string Name;
  unsigned Shard = 0, ShardCount = 1;
  /// Zero for one per core.
  unsigned Jobs = 0;
  GateOptions Gate;
  SlurmOptions Slurm;
};

} // namespace passblame

#endif
