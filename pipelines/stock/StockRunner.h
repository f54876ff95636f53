#ifndef PASSBLAME_PIPELINES_STOCK_STOCKRUNNER_H
#define PASSBLAME_PIPELINES_STOCK_STOCKRUNNER_H

#include "pipelines/stock/judging/DumpJudge.h"
#include "pipelines/stock/replays/Replays.h"

#include <atomic>

namespace passblame {

/// Makes the method's runs with the compiler's own programs.
class StockRunner final : public Runner {
public:
  StockRunner(Job &Work, Twins &Forms) : Work(Work), Forms(Forms) {}

  bool supports(v1::Check Check) const override;
  bool can(Ability Wanted) const override;

  v1::RunResult run(const v1::RunSpec &Spec) override;
  std::array<v1::RunResult, 2>
  runBoth(const std::array<v1::RunSpec, 2> &Specs) override;
  v1::RunResult runFresh(const v1::RunSpec &Spec) override;
  OutputComparison compareWithFile(const std::string &Name,
                                   const std::string &Output) override;

private:
  v1::RunResult runPipeline(const v1::RunSpec &Spec,
                            const Words &Environment = {});
  v1::RunResult locate(const Replayer &Replay, Watch How,
                       const Compilation &Untraced);
  v1::RunResult lookAtFocus(const v1::RunSpec &Spec);
  v1::RunResult setUpTarget();

  Job &Work;
  Twins &Forms;
  DumpJudge Judge{Work, Forms};
  /// Guards the maps, for the two runs of a pair.
  std::mutex Mutex;
  /// What has been confirmed already, by twin.
  std::map<v1::Twin, v1::RunResult> Crashes, Breaks;
  /// The last result with traces, by its serialised variant.
  std::map<std::string, v1::RunResult> Traced;
  std::atomic<bool> HasSeenFatalError = false, HasLineReaders = false;
};

} // namespace passblame

#endif
