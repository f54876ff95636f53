#ifndef PASSBLAME_PIPELINES_LINKED_WORKER_FORKINGRUNNER_H
#define PASSBLAME_PIPELINES_LINKED_WORKER_FORKINGRUNNER_H

#include "pipelines/blame/Runner.h"
#include "pipelines/linked/worker/Child.h"
#include "proto/worker.pb.h"

namespace passblame {

struct Input;

/// Gives each run a fork of the job, with the module already parsed.
class ForkingRunner final : public Runner {
public:
  ForkingRunner(const v1::Task &Task, Input &Parsed, const Socket &Worker)
      : Task(Task), Parsed(Parsed), Worker(Worker) {}

  bool supports(v1::Check) const override { return true; }
  v1::RunResult run(const v1::RunSpec &Spec) override;
  std::array<v1::RunResult, 2>
  runBoth(const std::array<v1::RunSpec, 2> &Specs) override;
  v1::RunResult runFresh(const v1::RunSpec &Spec) override;
  OutputComparison compareWithFile(const std::string &Name,
                                   const std::string &Output) override;

private:
  Child start(const v1::RunSpec &Spec);
  v1::RunResult await(Child Run);
  v1::RunResult awaitSecondRun();

  const v1::Task &Task;
  Input &Parsed;
  const Socket &Worker;
  uint32_t Started = 0;
  /// The second run of runBoth(), if it started in parallel. The sandbox
  /// forbids kill(), so if its result is not needed it continues until the job
  /// ends.
  std::optional<Child> SecondRun;
};

} // namespace passblame

#endif
