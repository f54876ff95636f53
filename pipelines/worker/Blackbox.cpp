#include "pipelines/worker/Blackbox.h"

#include "pipelines/Text.h"

#include <sys/mman.h>

namespace passblame {

Blackbox &blackbox() {
  static Blackbox &Shared =
      *new (mmap(nullptr, sizeof(Blackbox), PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_ANONYMOUS, -1, 0)) Blackbox;
  return Shared;
}

void Blackbox::startRun(v1::Twin NewTwin) {
  uint32_t Started = Runs + 1;
  new (this) Blackbox;
  Runs = Started;
  Twin = NewTwin;
}

v1::Finding Blackbox::site() const {
  v1::Finding Found;
  Found.set_pass(toUtf8(At.Pass.get()));
  Found.set_pass_label(toUtf8(At.Label.get()));
  Found.set_function(toUtf8(At.Function.get()));
  Found.set_twin(Twin);
  Found.set_stage(At.Stage);
  Found.set_execution(At.Execution);
  Found.set_occurrence(At.Occurrence);
  if (At.Instance)
    Found.set_instance(*At.Instance);
  if (At.BisectLimit)
    Found.set_opt_bisect_limit(At.BisectLimit);
  return Found;
}

v1::Progress Blackbox::progress() const {
  v1::Progress Now;
  Now.set_twin(Twin);
  Now.set_run(Runs);
  Now.set_execution(At.Execution);
  // The writer does not pause, so check a copy.
  Now.set_pass_label(toUtf8(At.Label.get().str()));
  Now.set_function(toUtf8(At.Function.get().str()));
  return Now;
}

} // namespace passblame
