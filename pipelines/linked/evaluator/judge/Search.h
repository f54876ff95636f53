// Looks for an input on which a change makes a difference. Work is counted in
// steps and not in time, so the same change always gets the same verdict.

#ifndef PASSBLAME_PIPELINES_LINKED_EVALUATOR_JUDGE_SEARCH_H
#define PASSBLAME_PIPELINES_LINKED_EVALUATOR_JUDGE_SEARCH_H

#include "pipelines/linked/evaluator/judge/Guide.h"
#include "pipelines/linked/evaluator/judge/Trial.h"

namespace passblame::evaluator {

class Search {
public:
  /// \p Changed is the function whose changes are to be reached: the one that
  /// is called, or one that it calls.
  Search(const Snapshot &Module, const Subject &Called, ObjectId Changed);

  struct Result {
    /// An input that shows a difference, as simple as could be found.
    std::optional<Input> Counterexample;
    /// Unspecified if an input has reached the change, and was judged.
    v1::Obstacle Obstacle = v1::OBSTACLE_UNSPECIFIED;
  };
  /// \p Useful are inputs that got far in earlier versions of the function.
  /// They are tried first, and replaced by those that get far in this one.
  Result run(uint64_t Effort, std::vector<Input> &Useful);
  /// Runs a counterexample again, and leaves trial() at the difference.
  Mismatch replay(const Input &Counterexample);
  Trial &trial() { return Runs; }

private:
  struct Candidate {
    Input Given;
    /// Null if it does not lead to other blocks.
    Guide *From = nullptr;
    unsigned Block = 0, Tries = 0;
  };
  /// An input that has reached the change, and the draws worth changing.
  struct Reaching {
    Input Given;
    std::vector<std::pair<uint64_t, Field>> Feeds, Draws;
    std::vector<uint64_t> Objects;
  };

  /// Returns whether \p Given is a counterexample.
  bool attempt(const Input &Given);
  bool proves(const Input &Given);
  void learn();
  Input next();
  std::optional<Input> followLead(unsigned MaxDistance);
  Input mutate(const Reaching &From);
  Input simplify(const Input &Counterexample);
  bool hasJudgedChange() const;

  const Constants Known;
  World Outside;
  Trial Runs;
  std::array<Changes, 2> Changed;
  std::array<Guide, 2> Guides;
  Random Dice{0};

  /// Most runs get little, as a few long loops would take all of the effort.
  uint64_t LittleFuel = 0, Fuel = 0;
  uint64_t Spent = 0, NextSeed = 0;
  unsigned Attempts = 0, Tightenings = 0;
  std::vector<Candidate> Candidates;
  std::vector<Reaching> Reachers;
  std::vector<Input> Kept;
  /// How often each has ended a run that had entered the change.
  std::array<unsigned, v1::Obstacle_ARRAYSIZE> Obstacles{};
};

} // namespace passblame::evaluator

#endif
