#include "pipelines/linked/drivers/CrashRecord.h"

#include "pipelines/linked/Text.h"
#include "pipelines/linked/drivers/Execution.h"

#include <sys/mman.h>

namespace passblame {

Blackboxes &blackboxes() {
  static Blackboxes &Shared =
      *new (mmap(nullptr, sizeof(Blackboxes), PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_ANONYMOUS, -1, 0)) Blackboxes;
  return Shared;
}

static Blackbox *Adopted;

Blackbox &blackbox() { return Adopted ? *Adopted : blackboxes().OfJob; }

void adopt(Blackbox &Own) { Adopted = &Own; }

v1::Finding Blackbox::site() const {
  v1::Finding Found =
      siteOf({.Name = {At.Pass.get(), At.Label.get(), At.Instance},
              .Ordinal = At.Execution,
              .Occurrence = At.Occurrence,
              .BisectLimit = At.BisectLimit,
              .BisectOffset = At.BisectOffset},
             Twin, At.Stage);
  Found.set_function(toUtf8(At.Function.get()));
  return Found;
}

v1::Progress Blackbox::progress() const {
  v1::Progress Now;
  Now.set_twin(Twin);
  Now.set_execution(At.Execution);
  // The writer does not pause, so check a copy.
  Now.set_pass_label(toUtf8(At.Label.get().str()));
  Now.set_function(toUtf8(At.Function.get().str()));
  return Now;
}

} // namespace passblame
