#include "pipelines/linked/drivers/CrashRecord.h"

#include "pipelines/linked/Text.h"
#include "pipelines/linked/drivers/Execution.h"

#include <sys/mman.h>

namespace passblame {

SharedRecords &sharedRecords() {
  static SharedRecords &Shared =
      *new (mmap(nullptr, sizeof(SharedRecords), PROT_READ | PROT_WRITE,
                 MAP_SHARED | MAP_ANONYMOUS, -1, 0)) SharedRecords;
  return Shared;
}

static CrashRecord *OwnRecord;

CrashRecord &crashRecord() {
  return OwnRecord ? *OwnRecord : sharedRecords().Job;
}

void setCrashRecord(CrashRecord &Own) { OwnRecord = &Own; }

v1::Finding CrashRecord::site() const {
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

v1::Progress CrashRecord::progress() const {
  v1::Progress Now;
  Now.set_twin(Twin);
  Now.set_execution(At.Execution);
  // The run keeps writing to this record, so validate copies of the strings.
  Now.set_pass_label(toUtf8(At.Label.get().str()));
  Now.set_function(toUtf8(At.Function.get().str()));
  return Now;
}

} // namespace passblame
