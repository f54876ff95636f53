#ifndef PASSBLAME_CLIENT_SEARCHES_REDUCE_H
#define PASSBLAME_CLIENT_SEARCHES_REDUCE_H

#include "client/searches/repro/CaseRunner.h"

#include <chrono>

namespace passblame {

/// The program that llvm-reduce runs on each candidate.
std::filesystem::path reduceTestProgram();

/// Shrinks a case for as long as a worker finds the same failure in it. It
/// stops early, with the best case so far, at its deadline or when interrupted.
class Reducer {
public:
  Reducer(Workshop &Shop, Case Start, double BudgetSeconds);

  /// Leaves passes of which none can be dropped.
  absl::Status reducePipeline();
  /// With llvm-reduce.
  absl::Status reduceModule();

  const Case &best() const { return Best; }
  /// The finding as it occurs in the best case, once a case has been tried.
  const std::optional<v1::Finding> &finding() const { return Found; }
  /// Why it stopped early, if it did.
  const std::string &cutShort() const { return CutShort; }

private:
  bool shouldStop();
  absl::StatusOr<bool> accept(const Case &Candidate);
  absl::Status answerTest(const Socket &Helper);

  Workshop &Shop;
  Case Best;
  std::optional<v1::Finding> Found;
  std::chrono::time_point<std::chrono::steady_clock,
                          std::chrono::duration<double>>
      Deadline;
  std::string CutShort;
  /// llvm-reduce proposes many candidates more than once.
  std::map<std::string, std::optional<v1::Finding>> Verdicts;
};

} // namespace passblame

#endif
