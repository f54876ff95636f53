#include "pipelines/linked/drivers/Execution.h"

#include "pipelines/linked/Text.h"

namespace passblame {

v1::Finding siteOf(const Execution &At, v1::Twin Twin, v1::Tool Stage) {
  v1::Finding Found;
  Found.set_pass(toUtf8(At.Name.Pass));
  Found.set_pass_label(toUtf8(At.Name.Label));
  if (At.Name.Instance)
    Found.set_instance(*At.Name.Instance);
  Found.set_twin(Twin);
  Found.set_stage(Stage);
  Found.set_execution(At.Ordinal);
  Found.set_occurrence(At.Occurrence);
  if (At.BisectLimit) {
    Found.set_opt_bisect_limit(At.BisectLimit);
    Found.set_bisect_offset(At.BisectOffset);
  }
  return Found;
}

} // namespace passblame
