// Records why a job or a run exits early. Its parent reads the record in
// worker/ExitAnalysis.h.

#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_CRASHHANDLERS_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_CRASHHANDLERS_H

#include "pipelines/linked/drivers/CrashRecord.h"

namespace passblame {

/// Writes the cause and the stack to the crash record, and ends the process. It
/// is safe to call in a signal handler. \p Where is the interrupted
/// instruction, if known.
[[noreturn]] void recordAndExit(ExitCause Cause, llvm::StringRef Message,
                                int Signal = 0, const void *Where = nullptr);

/// Loads the unwinder and maps the crash records. Call it before entering the
/// sandbox, while files can still be opened.
void prepareCrashHandlers();

/// Routes fatal signals, fatal errors and failed allocations to
/// recordAndExit().
void installCrashHandlers();

/// Ends this process after \p Seconds of CPU time.
void limitTime(double Seconds);

/// From now on, ends this process as soon as one pass execution takes long.
/// This is for a run that continues with broken IR, on which any pass may loop
/// forever.
void shortenHangLimit();

} // namespace passblame

#endif
