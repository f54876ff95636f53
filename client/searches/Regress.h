// Finds what one compilation does worse than another, and the pass that is why.

#ifndef PASSBLAME_CLIENT_SEARCHES_REGRESS_H
#define PASSBLAME_CLIENT_SEARCHES_REGRESS_H

#include "client/connection/Connection.h"

#include <optional>

namespace passblame {

struct RegressTask {
  v1::Metric Metric = v1::METRIC_SIZE;
  /// For the metric of the user's test. {} stands for the output.
  std::string Test;
  /// Something is worse if it has grown by both. The defaults depend on the
  /// metric.
  std::optional<double> MinGrowth, MinPercent;
  /// Only this many of the worst functions are searched.
  unsigned Top = 10;
  /// If set, no other function is looked at.
  std::optional<std::string> Function;
  /// Whether the requests are stored ones, whose limits a daemon may cut.
  bool ClampsLimits = false;
};

/// Compares \p B with its baseline \p A. Both compile \p Module if there is
/// one, and otherwise their stored modules. Returns the report, with B's
/// request and its baseline.
absl::StatusOr<v1::RecordRequest> regress(Connection &Service, v1::Request A,
                                          v1::Request B,
                                          const RegressTask &Task,
                                          const std::string *Module = nullptr);

} // namespace passblame

#endif
