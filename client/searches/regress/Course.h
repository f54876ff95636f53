// Follows a function through both pipelines, side by side.

#ifndef PASSBLAME_CLIENT_SEARCHES_REGRESS_COURSE_H
#define PASSBLAME_CLIENT_SEARCHES_REGRESS_COURSE_H

#include "client/searches/regress/Compiler.h"
#include "client/searches/regress/Gauges.h"

namespace passblame {

/// A pass of either pipeline, or of both.
struct Station {
  const v1::ListedPass *Pass = nullptr;
  std::optional<size_t> StepOfA, StepOfB;
  /// After it: the function's instructions, or what has been vectorised in it.
  double A = 0, B = 0;
  bool ChangesSize = false;
};

/// The first station is before any pass, and has none.
absl::StatusOr<std::vector<Station>>
followFunction(Compiler &A, Compiler &B, const v1::MetricGap &Gap,
               const std::string &Function);

/// Returns the station from which most of the final difference in \p Stage is
/// there for good. That is only a suspect. Null if the counts show none.
const Station *findSuspect(const std::vector<Station> &Course,
                           const v1::MetricGap &Gap, v1::Tool Stage);

/// Adds the stations that change something to \p Gap. \p Guilty may be null.
void addCourse(v1::MetricGap &Gap, const std::vector<Station> &Course,
               const Station *Guilty);

} // namespace passblame

#endif
