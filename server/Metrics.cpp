#include "server/Metrics.h"

#include "support/text/EnumNames.h"

#include <google/protobuf/util/time_util.h>
#include <prometheus/counter.h>
#include <prometheus/gauge.h>
#include <prometheus/histogram.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

namespace passblame::metrics {

using namespace prometheus;

namespace {

class Instruments {
public:
  Registry All;
  Family<Counter> &Jobs =
      add(BuildCounter(), "jobs_total", "Finished jobs, by verdict");
  Family<Counter> &Findings = add(BuildCounter(), "findings_total",
                                  "Findings of finished jobs, by kind");
  Family<Counter> &Refusals =
      add(BuildCounter(), "refusals_total", "Failed calls, by gRPC status");
  Counter &CacheHits =
      add(BuildCounter(), "cache_hits_total", "Jobs answered from the cache")
          .Add({});
  Counter &Deaths = add(BuildCounter(), "worker_deaths_total",
                        "Workers that died during a job")
                        .Add({});
  Family<Gauge> &Queued =
      add(BuildGauge(), "queued_jobs", "Waiting jobs, by queue");
  Gauge &Running = add(BuildGauge(), "running_jobs", "Running jobs").Add({});
  Histogram &JobTime =
      seconds("job_seconds", "Time from submission to verdict");
  Histogram &RunTime = seconds("run_seconds", "Time spent in a worker");

private:
  template <typename Kind>
  Family<Kind> &add(detail::Builder<Kind> Builder, const std::string &Name,
                    const char *Help) {
    return Builder.Name("passblame_" + Name).Help(Help).Register(All);
  }
  Histogram &seconds(const std::string &Name, const char *Help) {
    return add(BuildHistogram(), Name, Help)
        .Add({}, Histogram::BucketBoundaries{0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30,
                                             100, 300, 1000});
  }
};

} // namespace

static Instruments &instruments() {
  static Instruments Only;
  return Only;
}

void countJob(const v1::Job &Finished) {
  const v1::Report &Report = Finished.report();
  instruments().Jobs.Add({{"verdict", spell(Report.verdict())}}).Increment();
  for (const v1::Finding &Finding : Report.findings())
    instruments().Findings.Add({{"kind", spell(Finding.kind())}}).Increment();
  instruments().CacheHits.Increment(Report.cached());
  int64_t Microseconds =
      google::protobuf::util::TimeUtil::DurationToMicroseconds(
          Finished.finished_at() - Finished.created_at());
  instruments().JobTime.Observe(static_cast<double>(Microseconds) / 1e6);
}

void countWorkerDeath() { instruments().Deaths.Increment(); }

void countRefusal(const absl::Status &Why) {
  instruments()
      .Refusals.Add({{"status", absl::StatusCodeToString(Why.code())}})
      .Increment();
}

void timeRun(std::chrono::duration<double> Time) {
  instruments().RunTime.Observe(Time.count());
}

void setQueue(size_t Interactive, size_t OfSweeps, size_t Running) {
  for (auto [Queue, Depth] :
       {std::pair{"interactive", Interactive}, {"sweep", OfSweeps}})
    instruments()
        .Queued.Add({{"queue", Queue}})
        .Set(static_cast<double>(Depth));
  instruments().Running.Set(static_cast<double>(Running));
}

std::string expose() {
  return TextSerializer().Serialize(instruments().All.Collect());
}

} // namespace passblame::metrics
