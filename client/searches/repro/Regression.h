// Makes the reproducer of a regression, which takes the tools of two LLVMs.

#ifndef PASSBLAME_CLIENT_SEARCHES_REPRO_REGRESSION_H
#define PASSBLAME_CLIENT_SEARCHES_REPRO_REGRESSION_H

#include "client/searches/Reproduce.h"
#include "support/repro/ReproCase.h"

namespace passblame {

/// The two compilations of a stored regression, made safe to run.
struct StoredComparison {
  /// Finds the tools of A, and with \p NeedsB those of B.
  static absl::StatusOr<StoredComparison> open(Connection &Service,
                                               const v1::Sighting &Seen,
                                               const ReproTask &Task,
                                               bool NeedsB);

  /// The one whose modules both can read.
  const ReproContext &older() const {
    return Finding.regression().does_a_start() ? A : B;
  }
  /// Compares the two on \p Module, in the finding's function. If that cannot
  /// be done, the report says why.
  absl::StatusOr<v1::Report> search(Connection &Service,
                                    const std::string &Module) const;

  ReproContext A, B;
  v1::Finding Finding;
};

absl::StatusOr<ReproResult> reproduceRegression(Connection &Service,
                                                const v1::Sighting &Seen,
                                                const ReproTask &Task);

} // namespace passblame

#endif
