// An engine whose passes are lambdas, for testing the method without LLVM.

#ifndef PASSBLAME_TESTS_UNIT_BLAME_SCRIPTEDRUNNER_H
#define PASSBLAME_TESTS_UNIT_BLAME_SCRIPTEDRUNNER_H

#include "pipelines/blame/Blame.h"

#include <functional>
#include <map>

namespace passblame {

/// The module of one run, as the passes of a script see and change it.
struct ScriptedModule {
  /// The number of the run, from 1, and whether it has a process of its own.
  unsigned Run = 0;
  bool IsFresh = false;
  bool HasDebugInfo = false;
  /// A number stands for the code of each function.
  std::map<std::string, uint64_t> Code;
  /// State that no fingerprint covers, such as the order of uses.
  bool Hidden = false;
  /// The function that the verifier rejects, if any.
  std::string Broken;
  /// Set by a pass that ends the run.
  v1::FindingKind Dies = v1::FINDING_KIND_UNSPECIFIED;
  v1::ReasonCode Refuses = v1::REASON_UNSPECIFIED;
  /// Set by a pass that the listener of the run's check catches.
  bool Loses = false;
};

struct ScriptedPass {
  std::string Name;
  std::string Function = "f";
  std::function<void(ScriptedModule &)> Body;
};

/// Like the linked engine, it verifies a pass's own function after the pass,
/// and all else only at the end or at a few boundaries of a window.
class ScriptedRunner final : public Runner {
public:
  explicit ScriptedRunner(std::vector<ScriptedPass> Passes);

  /// Asks the method for these checks.
  const v1::Report &check(std::initializer_list<v1::Check> Checks);

  bool supports(v1::Check Check) const override { return Check != Unsupported; }
  v1::RunResult run(const v1::RunSpec &Spec) override {
    return simulate(Spec, /*IsFresh=*/false);
  }
  v1::RunResult runFresh(const v1::RunSpec &Spec) override {
    return simulate(Spec, /*IsFresh=*/true);
  }
  std::array<v1::RunResult, 2>
  runBoth(const std::array<v1::RunSpec, 2> &Specs) override {
    return {run(Specs[0]), run(Specs[1])};
  }
  OutputComparison compareWithFile(const std::string &,
                                   const std::string &) override {
    return Comparison;
  }

  /// What a test may set beforehand.
  v1::Request Request;
  InputFacts Input{.Pipeline = "scripted"};
  /// Applied to the module before the first pass.
  std::function<void(ScriptedModule &)> Prepare;
  /// The functions that each function calls, sorted.
  std::map<std::string, std::vector<std::string>> Calls;
  v1::Check Unsupported = v1::CHECK_UNSPECIFIED;
  OutputComparison Comparison;

  /// What it may look at afterwards.
  v1::Answer Answer;
  std::vector<v1::RunSpec> Runs;

private:
  v1::RunResult simulate(const v1::RunSpec &Spec, bool IsFresh);

  std::vector<ScriptedPass> Passes;
};

} // namespace passblame

#endif
