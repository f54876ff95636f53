// A pass may look at debug info and change only what no fingerprint covers,
// such as the order of uses. The difference then shows in a later, innocent
// pass.

#ifndef PASSBLAME_PIPELINES_BLAME_VARIANCE_HIDDENCAUSE_H
#define PASSBLAME_PIPELINES_BLAME_VARIANCE_HIDDENCAUSE_H

#include "pipelines/blame/variance/RunPair.h"

#include <map>

namespace passblame {

/// Removes the debug info at one point after another of the optimiser's run.
class HiddenCauses {
public:
  HiddenCauses(const RunPair &Twins, Runner &Runs)
      : Plain(Twins[0]), Debug(Twins[1]), Runs(Runs) {}

  /// The output for \p Function differs, and the debug twin's execution \p
  /// Shown is the first to show that. If it still differs with the debug info
  /// removed before \p Shown, returns the earlier execution that has to see
  /// debug info.
  std::optional<unsigned> find(const std::string &Function, unsigned Shown);

private:
  enum class Output { Same, Different, Unknown };
  /// Compares the plain twin with a run that has no debug info from the
  /// execution \p From on. Unknown if that fails, or too many have been made.
  Output compareStripped(const std::string &Function, unsigned From);

  const Run &Plain, &Debug;
  Runner &Runs;
  /// By the execution before which the debug info is removed.
  std::map<unsigned, v1::RunResult> Results;
};

} // namespace passblame

#endif
