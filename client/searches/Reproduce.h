// Makes a reproducer for a finding: a small case that stock tools replay, with
// a script, a lit test and a bug report.

#ifndef PASSBLAME_CLIENT_SEARCHES_REPRODUCE_H
#define PASSBLAME_CLIENT_SEARCHES_REPRODUCE_H

#include "client/connection/Connection.h"
#include "support/repro/ReproCase.h"

namespace passblame {

struct ReproTask {
  /// The folder of the stock tools, or a compiler. Empty for that of the
  /// finding's toolchain.
  std::string Tools;
  /// The same for the baseline of a regression.
  std::string BaselineTools;
  /// The toolchains that the reproducer is tried on, for its report. By default
  /// they are all that the service has.
  std::vector<std::string> Llvms;
  bool Reduces = false;
  /// After this time, the reduction keeps what it has.
  double BudgetSeconds = 600;
  /// Whether to make a reproducer even if one is stored.
  bool NoCache = false;
  bool ConfinesTools = true;
  Consent Allowed;
  /// If opt or llc stand in for a finding's own compiler: that finding's ID.
  std::string StoresAs;
};

struct ReproResult {
  /// All but its folder is filled in.
  v1::ReproSummary Summary;
  /// The content of each file, by name. repro.sh is the one to run.
  std::map<std::string, std::string> Files;
};

absl::StatusOr<ReproResult>
reproduce(Connection &Service, const v1::Sighting &Seen, const ReproTask &Task);

/// Stores \p Found for the pages and for the next person. A failure is a note.
void storeReproducer(Connection &Service, ReproCase &Found,
                     v1::ReproSummary &Summary);

} // namespace passblame

#endif
