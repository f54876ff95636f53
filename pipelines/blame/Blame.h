// The way into the method. An engine calls this once for each request.

#ifndef PASSBLAME_PIPELINES_BLAME_BLAME_H
#define PASSBLAME_PIPELINES_BLAME_BLAME_H

#include "pipelines/blame/Runner.h"
#include "proto/worker.pb.h"

namespace passblame {

struct BlameResult {
  v1::Answer Answer;
  /// The content of Report.output.
  std::string Output;
};

/// Makes the runs that \p Request calls for, and decides what they prove.
BlameResult blame(const v1::Request &Request, const InputFacts &Input,
                  Runner &Runs);

} // namespace passblame

#endif
