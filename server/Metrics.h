// What the process counts for Prometheus. Thread-safe.

#ifndef PASSBLAME_SERVER_METRICS_H
#define PASSBLAME_SERVER_METRICS_H

#include "proto/job.pb.h"
#include "support/Status.h"

#include <chrono>

namespace passblame::metrics {

void countJob(const v1::Job &Finished);
void countWorkerDeath();
void countRefusal(const absl::Status &Why);
void timeRun(std::chrono::duration<double> Time);
void setQueue(size_t Interactive, size_t OfSweeps, size_t Running);

/// Returns all metrics in Prometheus's text format.
std::string expose();

} // namespace passblame::metrics

#endif
