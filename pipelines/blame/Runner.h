#ifndef PASSBLAME_PIPELINES_BLAME_RUNNER_H
#define PASSBLAME_PIPELINES_BLAME_RUNNER_H

#include "proto/worker.pb.h"

#include <array>
#include <string>
#include <vector>

namespace passblame {

/// Whether a run ended early with no pass to blame. What follows a failure may
/// be its consequence, and does not count.
inline bool hasVerdict(const v1::RunResult &Result) {
  return Result.verdict() && Result.failures().empty();
}

/// Runs the request's pipeline on its module, from the start each time.
class Runner {
public:
  virtual ~Runner() = default;

  virtual v1::RunResult run(const v1::RunSpec &Spec) = 0;
  /// At the same time, if there is a core to spare. A verdict on the first,
  /// which ends all enquiry, may stand for the second too.
  virtual std::array<v1::RunResult, 2>
  runBoth(const std::array<v1::RunSpec, 2> &Specs) = 0;
  /// In a freshly executed process, with another memory layout.
  virtual v1::RunResult runFresh(const v1::RunSpec &Spec) = 0;
};

/// A run that has been made.
struct Run {
  v1::RunSpec Spec;
  v1::RunResult Result;
};

/// What an enquiry has established, and what it could not.
struct Outcome {
  std::vector<v1::Finding> Findings;
  /// Any one of these rules out a clean verdict.
  std::vector<std::string> Doubts;
};

/// More would only repeat the same few passes.
inline constexpr size_t MaxFindings = 100;

} // namespace passblame

#endif
