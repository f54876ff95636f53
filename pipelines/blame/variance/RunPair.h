// Two runs whose outputs are compared: one without and one with debug info, or
// one twin and itself in a fresh process.

#ifndef PASSBLAME_PIPELINES_BLAME_VARIANCE_RUNPAIR_H
#define PASSBLAME_PIPELINES_BLAME_VARIANCE_RUNPAIR_H

#include "pipelines/blame/Investigation.h"

namespace passblame {

/// The run with less debug info comes first.
using RunPair = std::array<Run, 2>;
using SpecPair = std::array<v1::RunSpec, 2>;

/// Of functions. The empty name stands for the rest of the module.
using Names = std::set<std::string>;

/// The functions whose output differs, or else the empty name if the rest of
/// the module does.
Names differingOutputs(const v1::RunResult &A, const v1::RunResult &B);

inline Names differingOutputs(const RunPair &Pair) {
  return differingOutputs(Pair[0].Result, Pair[1].Result);
}

inline bool hasOutput(const v1::RunResult &Result) {
  return !Result.output_hashes().empty();
}

/// Whether they differ in their debug info, and not only in their process.
bool areTwins(const RunPair &Pair);

/// Compiles the same as \p Original, and only hashes the output.
v1::RunSpec outputReplayOf(const v1::RunSpec &Original);

inline SpecPair outputReplaysOf(const RunPair &Pair) {
  return {outputReplayOf(Pair[0].Spec), outputReplayOf(Pair[1].Spec)};
}

RunPair runPair(Investigation &Inv, const SpecPair &Specs);

/// Asks for the code of \p Function just after \p Execution.
void addSnapshot(v1::RunSpec &Spec, const std::string &Function,
                 unsigned Execution);
/// Empty if the run did not get that far.
const v1::Snapshot &findSnapshot(const v1::RunResult &Result,
                                 const std::string &Function,
                                 unsigned Execution);

/// The diff between the two outputs for \p Function, which both runs have
/// listed.
std::string diffOutputs(const RunPair &Pair, const std::string &Function);

} // namespace passblame

#endif
