#ifndef PASSBLAME_PIPELINES_BLAME_STEPRECORDER_H
#define PASSBLAME_PIPELINES_BLAME_STEPRECORDER_H

#include "proto/measure.pb.h"

#include <map>
#include <string>

namespace passblame {

/// Adds steps to a measurement, and stores each name only once.
class StepRecorder {
public:
  explicit StepRecorder(v1::Measurement &Into) : Into(Into) {}

  /// \p Site names the pass and the execution.
  v1::Measurement::Step &add(const v1::Finding &Site, bool IsOnLoop);
  /// Returns the index of a function in the measurement.
  uint32_t indexOf(const std::string &Function);
  /// Notes how many instructions \p Function has after \p Step, or before the
  /// first step if that is null.
  void setSize(v1::Measurement::Step *Step, const std::string &Function,
               uint32_t Size);

private:
  v1::Measurement &Into;
  std::map<std::pair<v1::Tool, std::string>, uint32_t> Passes;
  std::map<std::string, uint32_t> Functions, Sizes;
};

/// Whether the steps to list are those that the run skips.
inline bool listsSkipped(const v1::Measuring &Wanted) {
  return Wanted.steps() && Wanted.has_limit() && Wanted.limit() == 0;
}

/// Returns the names and the stage of the pass at \p Site.
v1::ListedPass passAt(const v1::Finding &Site);

} // namespace passblame

#endif
