#ifndef PASSBLAME_PIPELINES_STOCK_JUDGING_DUMPJUDGE_H
#define PASSBLAME_PIPELINES_STOCK_JUDGING_DUMPJUDGE_H

#include "pipelines/stock/judging/Revisions.h"
#include "support/process/WorkerProcess.h"

namespace passblame {

/// Makes the runs of the check wrong-code. The evaluator needs an LLVM linked
/// in, so a worker of the other engine goes through the compiler's dumps.
class DumpJudge {
public:
  DumpJudge(Job &Work, Twins &Forms) : Work(Work), Forms(Forms) {}

  static bool isNeededFor(const v1::RunSpec &Spec) {
    return Spec.check() == v1::CHECK_WRONG_CODE || Spec.record().program() ||
           Spec.record().diffs();
  }
  v1::RunResult run(const v1::RunSpec &Spec);

private:
  using Revision = v1::Revisions::Revision;

  std::vector<const Revision *> revisionsFor(const v1::RunSpec &Spec) const;
  v1::RunResult ask(const v1::RunSpec &Spec,
                    const std::vector<const Revision *> &Chosen);

  Job &Work;
  Twins &Forms;
  std::optional<DumpedRun> Dumps;
  std::optional<WorkerProcess> Worker;
};

} // namespace passblame

#endif
