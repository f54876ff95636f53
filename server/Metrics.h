// What the process counts for Prometheus. Thread-safe.

#ifndef PASSBLAME_SERVER_METRICS_H
#define PASSBLAME_SERVER_METRICS_H

#include "proto/job.pb.h"
#include "support/Status.h"

namespace passblame::metrics {

void countJob(const v1::Job &Finished);
void countWorkerDeath();
void countRefusal(const absl::Status &Why);
void timeRun(double Seconds);
void setQueue(size_t Interactive, size_t OfSweeps, size_t Running);

/// In the text format.
std::string expose();

} // namespace passblame::metrics

#endif
