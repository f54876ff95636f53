// The ways in which a job or a run ends early, seen from the inside.

#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_CRASHHANDLERS_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_CRASHHANDLERS_H

#include "pipelines/linked/drivers/CrashRecord.h"

namespace passblame {

/// Notes the cause and the stack in the black box, and ends the process. Safe
/// in a signal handler. \p Where is the interrupted instruction, if known.
[[noreturn]] void recordAndExit(ExitCause Cause, llvm::StringRef Message,
                                int Signal = 0, const void *Where = nullptr);

/// Loads what die() needs, while files can still be opened.
void prepareCrashHandlers();

/// Routes fatal signals, fatal errors and failed allocations to die().
void installCrashHandlers();

/// Ends this process after \p Seconds of CPU time.
void limitTime(double Seconds);

/// From now on, ends this process as soon as one execution takes long. For a
/// run that goes on with broken IR, on which any pass may loop.
void shortenHangLimit();

} // namespace passblame

#endif
