// Says what is worse in B than in A, and how to read that off any other run.

#ifndef PASSBLAME_CLIENT_SEARCHES_REGRESS_GAUGES_H
#define PASSBLAME_CLIENT_SEARCHES_REGRESS_GAUGES_H

#include "client/searches/Regress.h"
#include "proto/measure.pb.h"

namespace passblame {

using Figure = absl::StatusOr<std::optional<double>>;

struct Gauge {
  /// Empty if the figure is that of the whole module.
  std::string Function;
  /// It has the metric, the unit, both figures and the remarks.
  v1::MetricGap Gap;
  /// Returns the figure of a run to the end, if that can be told.
  std::function<Figure(const v1::Measurement &)> Read;
  /// If set, it fails unless the last figures that were read hold again.
  std::function<absl::Status()> Repeat;
};

Gauge makeGauge(const std::string &Function, v1::Metric Metric, v1::Unit Unit,
                double A, double B);
std::vector<Gauge> worstFirst(std::vector<Gauge> All);

/// Sets the thresholds that \p Task leaves open. \p OfA tells the unit.
void setThresholds(v1::Baseline &Baseline, const RegressTask &Task,
                   const v1::Measurement &OfA);
bool exceeds(const v1::Baseline &Thresholds, double A, double B);

/// Each returns the worst first.
std::vector<Gauge> sizeGauges(const v1::Measurement &A,
                              const v1::Measurement &B,
                              const v1::Baseline &Thresholds);
std::vector<Gauge> vectorizationGauges(const v1::Measurement &A,
                                       const v1::Measurement &B);
/// Fails unless the test passes with A, and can be run with B.
absl::StatusOr<std::vector<Gauge>> testGauges(const v1::Measurement &A,
                                              const v1::Measurement &B,
                                              const v1::Request &OfB,
                                              const std::string &Test);

} // namespace passblame

#endif
