#ifndef PASSBLAME_PIPELINES_BLAME_INVESTIGATION_H
#define PASSBLAME_PIPELINES_BLAME_INVESTIGATION_H

#include "pipelines/blame/Runner.h"

namespace passblame {

struct Input;

struct Conclusion {
  v1::Answer Answer;
  /// The content of Report.output.
  std::string Output;
};

/// Makes the runs that \p Request calls for, and weighs their results.
Conclusion investigate(const v1::Request &Request, const Input &In,
                       Runner &Runs);

} // namespace passblame

#endif
