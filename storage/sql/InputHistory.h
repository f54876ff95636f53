// Compares each entry of a sweep with the earlier results for the same input.

#ifndef PASSBLAME_STORAGE_SQL_INPUTHISTORY_H
#define PASSBLAME_STORAGE_SQL_INPUTHISTORY_H

#include "proto/sweep.pb.h"
#include "storage/sql/Rows.h"

namespace passblame {

/// The sweeps that one is compared with.
struct EarlierSweeps {
  struct Sweep {
    int64_t Number;
    /// The search for an input ends at the first accepted sweep that has it.
    bool IsAccepted;
  };
  /// The newest comes first. An input that one lacks is looked for in the next.
  std::vector<Sweep> Sweeps;
  /// Whether to ignore a finding that passed only because its group was known.
  bool IgnoresExcused = false;
};

/// How an unchecked entry, or one group of an entry's findings, has changed.
struct EntryChange {
  enum Kind {
    /// No accepted sweep has checked the input, and every other sweep that has
    /// checked it has found this group.
    NewInput,
    Same,
    /// Earlier, the input was free of this group, or this entry was checked.
    Worse,
  };

  Kind Change;
  /// Its group is empty if the entry is not checked.
  v1::Regression Entry;
  int64_t Position, Variant;
};

/// Covers the entries that are not clean, in the order of their paths.
std::vector<EntryChange> compareEntries(Session &Sql,
                                        const EarlierSweeps &Before,
                                        int64_t Sweep,
                                        std::optional<uint32_t> Shard);

} // namespace passblame

#endif
