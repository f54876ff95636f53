#ifndef PASSBLAME_PIPELINES_LINKED_LISTENERS_MEASURINGLISTENER_H
#define PASSBLAME_PIPELINES_LINKED_LISTENERS_MEASURINGLISTENER_H

#include "pipelines/linked/drivers/PassTracker.h"

namespace passblame {

/// A listener that gives a part of the answer to Inquiry.measure.
class MeasuringListener : public Listener {
public:
  explicit MeasuringListener(PassTracker &Tracker) : Tracker(Tracker) {}

  void finish(v1::RunResult &Result) final {
    Result.mutable_measurement()->MergeFrom(Taken);
  }

protected:
  const v1::Measuring &wanted() const {
    return Tracker.spec().inquiry().measure();
  }

  PassTracker &Tracker;
  v1::Measurement Taken;
};

} // namespace passblame

#endif
