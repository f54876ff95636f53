// What the method needs from an engine: facts about the input, and runs.

#ifndef PASSBLAME_PIPELINES_BLAME_RUNNER_H
#define PASSBLAME_PIPELINES_BLAME_RUNNER_H

#include "proto/run.pb.h"

#include <array>
#include <set>
#include <string>
#include <vector>

namespace passblame {

/// What an engine knows about the module and the options before any run.
struct InputFacts {
  /// As in v1::Report. The pipeline is empty if the optimiser has no pass.
  std::string Pipeline, Target;
  /// For the report, such as that an option is ignored.
  std::vector<std::string> Notes;

  bool IsMachineIR = false;
  /// The command has llc write an object file.
  bool WritesObject = false;
  /// The command runs debugify itself, which the twins leave out.
  bool RunsDebugify = false;
  /// A function names a CPU that the target does not know.
  bool HasUnknownCpu = false;
  /// The module names no source file, so the output holds the module's name.
  bool OutputHasModuleName = false;

  bool HasDebugInfo = false;
  /// It has debug info and functions, but no function has any of it.
  bool DebugInfoCoversNoCode = false;
  /// Why LLVM dropped the module's debug info as it read it, if it did.
  std::string WhyDebugInfoIsDiscarded;
  /// LLVM dropped all !tbaa tags as it read the module.
  bool IsTbaaDiscarded = false;
  /// Those of Request.metadata that some instruction has.
  std::set<std::string> MetadataKinds;
};

/// Where the debug twin gets its debug info: debugify or original.
inline v1::DebugInfo debugInfoSource(const v1::Request &Request,
                                     bool HasDebugInfo) {
  if (Request.debug_info() != v1::DEBUG_INFO_AUTO)
    return Request.debug_info();
  return HasDebugInfo ? v1::DEBUG_INFO_ORIGINAL : v1::DEBUG_INFO_DEBUGIFY;
}

/// What only some engines can do. The method works around each.
enum class Ability {
  /// Verifying costs little beside the passes themselves.
  VerifyCheaply,
  /// It has RunSpec.Variant.strip_before, up to the code generator's first
  /// execution.
  StripInOptimizer,
  /// The same for any execution.
  StripAnywhere,
  /// Its traces have all functions, and not only those that are watched.
  TraceEverything,
  /// It has RunSpec.Recording.histories.
  RecordHistories,
  /// It has RunSpec.Variant.skip.
  SkipPasses,
  /// It has RunSpec.Recording.codegen_start, and the variants that use it.
  TakeShortcuts,
};

/// Runs one request's pipeline on its module, from the start each time. Each
/// engine implements this.
class Runner {
public:
  virtual ~Runner() = default;

  /// A check that the engine lacks is reported as not made. Such an engine
  /// ignores the fields of a RunSpec that only that check needs.
  virtual bool supports(v1::Check Check) const = 0;
  virtual bool can(Ability) const { return true; }

  virtual v1::RunResult run(const v1::RunSpec &Spec) = 0;
  /// Makes both runs, at the same time if there is a core to spare. If the
  /// first rejects the input, the second may be skipped and get the same
  /// result.
  virtual std::array<v1::RunResult, 2>
  runBoth(const std::array<v1::RunSpec, 2> &Specs) = 0;
  /// Makes the run in a newly executed process, with another memory layout.
  virtual v1::RunResult runFresh(const v1::RunSpec &Spec) = 0;

  struct OutputComparison {
    /// Such as "function main". Empty if the outputs are the same.
    std::string FirstDifference;
    /// Why they cannot be compared, if they cannot.
    std::string Error;
  };
  /// Compares the request's side file \p Name with the output of a run.
  virtual OutputComparison compareWithFile(const std::string &Name,
                                           const std::string &Output) = 0;
};

/// A run that has been made.
struct Run {
  v1::RunSpec Spec;
  v1::RunResult Result;

  v1::Twin twin() const { return Spec.variant().twin(); }
};

inline v1::RunSpec specFor(v1::Twin Twin) {
  v1::RunSpec Spec;
  Spec.mutable_variant()->set_twin(Twin);
  return Spec;
}

/// Compiles the same as \p Original, and does not check or record anything yet.
inline v1::RunSpec replayOf(const v1::RunSpec &Original) {
  v1::RunSpec Spec;
  *Spec.mutable_variant() = Original.variant();
  return Spec;
}

/// Whether a run ended early with no pass to blame. What ends a run after a
/// failure may be the failure's consequence, and does not count.
inline bool isRejected(const v1::RunResult &Result) {
  return Result.has_reason() && Result.failures().empty();
}

/// See v1::Window.
constexpr unsigned boundaryBefore(unsigned Execution) {
  return 2 * Execution - 1;
}
constexpr unsigned boundaryAfter(unsigned Execution) { return 2 * Execution; }
/// The last execution that has ended at \p Boundary.
constexpr unsigned lastEndedAt(unsigned Boundary) { return Boundary / 2; }
constexpr bool isBeforePass(unsigned Boundary) { return Boundary % 2 == 1; }

} // namespace passblame

#endif
