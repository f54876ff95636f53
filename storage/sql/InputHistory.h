// How each entry of a sweep compares with what became of its input before.

#ifndef PASSBLAME_STORAGE_SQL_INPUTHISTORY_H
#define PASSBLAME_STORAGE_SQL_INPUTHISTORY_H

#include "proto/sweep.pb.h"
#include "storage/sql/Rows.h"

namespace passblame {

/// The sweeps that one is compared with.
struct Past {
  struct Sweep {
    int64_t Number;
    /// What it has of an input ends the search for that input.
    bool IsAccepted;
  };
  /// The newest first. An input that one lacks is looked for in the next.
  std::vector<Sweep> Sweeps;
  /// Whether a finding that passed only as it was known counts as not there.
  bool HonoursExcuses = false;
};

/// An entry that is not clean, or one group of its findings.
struct Standing {
  enum Kind {
    /// No accepted sweep has checked the input, and no other was without this.
    NewInput,
    Same,
    /// The input was checked without the group, or the entry was checked.
    Worse,
  };

  Kind Now;
  /// With an empty group for an entry that is not checked.
  v1::Regression Entry;
  int64_t Position, Variant;
};

/// In the order of their paths.
std::vector<Standing> compareEntries(Session &Sql, const Past &Before,
                                     int64_t Sweep,
                                     std::optional<uint32_t> Shard);

} // namespace passblame

#endif
