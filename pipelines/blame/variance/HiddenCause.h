// A pass may look at debug info and change only what no fingerprint covers,
// such as the order of uses. The difference then shows in a later, innocent
// pass.

#ifndef PASSBLAME_PIPELINES_BLAME_VARIANCE_HIDDENCAUSE_H
#define PASSBLAME_PIPELINES_BLAME_VARIANCE_HIDDENCAUSE_H

#include "pipelines/blame/Runner.h"

#include <map>
#include <optional>

namespace passblame {

/// Removes the debug info at one point after another of the optimiser's run.
class HiddenCauses {
public:
  HiddenCauses(const Run &Plain, const Run &Debug, Runner &Runs)
      : Plain(Plain), Debug(Debug), Runs(Runs) {}

  /// The output for \p Function differs, as the debug twin's execution \p Shown
  /// is the first to show. If it still does with the debug info removed before
  /// that, returns the earlier execution that has to see it.
  std::optional<unsigned> find(const std::string &Function, unsigned Shown);

private:
  /// Nothing if the run fails, or too many have been made.
  std::optional<bool> agreesWithout(const std::string &Function, unsigned From);

  const Run &Plain, &Debug;
  Runner &Runs;
  /// By the execution before which the debug info is removed.
  std::map<unsigned, v1::RunResult> Results;
};

} // namespace passblame

#endif
