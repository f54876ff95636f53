#ifndef PASSBLAME_STORAGE_SWEEPQUERIES_H
#define PASSBLAME_STORAGE_SWEEPQUERIES_H

#include "proto/sweep.pb.h"
#include "storage/Database.h"

#include <optional>

namespace passblame {

/// \p Name is as in v1::SweepQuery.
absl::StatusOr<v1::Sweep> getSweep(Database &Db, const std::string &Name);

/// Fills in a report, except for its verdicts and what follows from them.
absl::StatusOr<v1::SweepReport> describeSweep(Database &Db,
                                              const v1::SweepQuery &Wanted);

/// Lists the sweeps with \p Plan, unless that is empty, and with \p Name if
/// there is one.
absl::StatusOr<v1::SweepList>
listSweeps(Database &Db, const v1::Page &Page, const std::string &Plan,
           const std::optional<std::string> &Name = std::nullopt);

struct LatestSweep {
  std::string Id;
  /// Its name has other sweeps too.
  bool Repeats = false;
};
/// Returns the latest sweep of each name, the newest first: for at
/// most \p Max names that have several sweeps, and then as many that have one.
absl::StatusOr<std::vector<LatestSweep>> findLatestSweeps(Database &Db,
                                                          int Max);

/// Selects among the entries that are neither clean nor have findings.
struct UncheckedFilter {
  v1::Verdict Verdict = v1::VERDICT_UNSPECIFIED;
  /// As in v1::Omission.
  std::string Reason;
  /// A part of the path or of the reason, in any case.
  std::string Text;
};
absl::StatusOr<v1::EntryList> listUnchecked(Database &Db, const v1::Page &Page,
                                            const std::string &Sweep,
                                            const UncheckedFilter &Wanted);

/// The page's token is a position, and its size counts inputs.
absl::StatusOr<v1::EntryList> listEntries(Database &Db, const v1::Page &Page,
                                          const std::string &Sweep,
                                          std::optional<uint32_t> Shard);

} // namespace passblame

#endif
