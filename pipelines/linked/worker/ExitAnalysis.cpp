#include "pipelines/linked/worker/ExitAnalysis.h"

#include "pipelines/blame/Symptom.h"
#include "pipelines/linked/Text.h"
#include "support/text/Reasons.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Demangle/Demangle.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/Path.h"

#include <csignal>
#include <dlfcn.h>
#include <sys/wait.h>

using namespace llvm;

namespace passblame {

/// Children are forks, so their addresses mean the same here.
static std::string describeFrame(void *Address) {
  Dl_info Info;
  if (!dladdr(Address, &Info))
    return formatv("{0}", Address);
  if (Info.dli_sname)
    return demangle(Info.dli_sname);
  return formatv("{0}+{1:x}", sys::path::filename(Info.dli_fname),
                 static_cast<char *>(Address) -
                     static_cast<char *>(Info.dli_fbase));
}

static void addStack(const CrashRecord &Record, v1::Finding &Found) {
  ArrayRef<void *> Stack = ArrayRef(Record.Stack).take_front(Record.Depth);
  std::vector<std::string> Frames;
  for (void *Address : Stack)
    Frames.push_back(excerpt(describeFrame(Address), 1));

  // Drop our own frames at both ends: the crash handler above the fault, and
  // the worker below the pipeline.
  auto IsOurs = [](StringRef Frame) { return Frame.starts_with("passblame"); };
  auto First = find_if_not(Frames, IsOurs);
  auto Last = std::find_if(First, Frames.end(), [](StringRef Frame) {
    return Frame.starts_with("passblame::run");
  });
  for (auto It = First; It != Last && Found.stack_size() < MaxStackFrames; ++It)
    if (It == First || *It != *std::prev(It))
      Found.add_stack(*It);
}

/// Describes the exit, with LLVM's own message if there is one.
static std::string describeExit(const ChildExit &Child) {
  const CrashRecord &Record = Child.Record;
  if (Record.Cause == ExitCause::FatalError ||
      Record.Cause == ExitCause::Refusal)
    return withoutAddresses(excerpt(Record.Message.get()));
  int Signal = 0;
  if (Record.Cause == ExitCause::Signal)
    Signal = Record.Signal;
  else if (WIFSIGNALED(Child.Status))
    Signal = WTERMSIG(Child.Status);
  std::string Text = Signal ? describeSignal(Signal)
                            : describeExitStatus(WEXITSTATUS(Child.Status));
  // Assertions and calls of exit explain themselves on standard error.
  std::string LastOutput = lastLines(Child.Log, 3);
  if ((Signal == SIGABRT || !Signal) && !LastOutput.empty())
    return LastOutput + "\n" + Text;
  return Text;
}

static v1::RunResult rejection(v1::ReasonCode Code, const Facts &Known = {}) {
  v1::RunResult Result;
  *Result.mutable_reason() = makeReason(Code, Known);
  return Result;
}

static v1::RunResult failure(const CrashRecord &Record, v1::FindingKind Kind,
                             const Twine &Message) {
  v1::RunResult Result;
  v1::Failure &Failed = *Result.add_failures();
  *Failed.mutable_finding() = Record.site();
  Failed.mutable_finding()->set_kind(Kind);
  Failed.mutable_finding()->set_message(Message.str());
  Failed.mutable_window()->set_first(Record.ValidAt);
  Failed.mutable_window()->set_last(Record.Boundary);
  addStack(Record, *Failed.mutable_finding());
  return Result;
}

static v1::RunResult exhaustedLimit(const CrashRecord &Record,
                                    const v1::Request &Request) {
  std::string Seconds = formatv("{0}", format("%g", Request.timeout_seconds()));
  std::string Mib = std::to_string(Request.memory_limit_mib());
  if (Record.Cause == ExitCause::Hang)
    return failure(Record, v1::FINDING_KIND_HANG,
                   "one execution used over half of the time limit of " +
                       Seconds + " s");
  if (Record.Cause != ExitCause::OutOfMemory)
    return rejection(v1::REASON_TIME_LIMIT, {{"seconds", Seconds}});
  if (Record.CurrentPhase == Phase::InPass)
    return failure(Record, v1::FINDING_KIND_OUT_OF_MEMORY,
                   "an allocation failed under the memory limit of " + Mib +
                       " MiB");
  return rejection(v1::REASON_MODULE_NEEDS_MEMORY, {{"mib", Mib}});
}

v1::RunResult analyzeExit(const ChildExit &Child, const v1::Request &Request) {
  const CrashRecord &Record = Child.Record;
  if (is_contained(
          {ExitCause::Hang, ExitCause::Timeout, ExitCause::OutOfMemory},
          Record.Cause))
    return exhaustedLimit(Record, Request);

  std::string Description = describeExit(Child);
  // No pass can send these: they come from an operator or from the kernel.
  if (Record.Cause == ExitCause::Unrecorded && WIFSIGNALED(Child.Status) &&
      is_contained({SIGKILL, SIGTERM, SIGINT, SIGHUP, SIGXCPU},
                   WTERMSIG(Child.Status)))
    return rejection(v1::REASON_KILLED, {{"detail", Description}});

  const std::string &File = Request.module().name();
  bool Refused = Record.Cause == ExitCause::Refusal;
  switch (Record.CurrentPhase) {
  case Phase::ReadingOptions:
    if (Record.Cause == ExitCause::Unrecorded && Child.Status == 0)
      return rejection(v1::REASON_OPTION_ENDS_TOOL);
    return rejection(v1::REASON_BAD_OPTION, {{"detail", Description}});
  case Phase::BuildingPipeline:
    return rejection(Record.Cause == ExitCause::Signal
                         ? v1::REASON_PIPELINE_CRASHES
                         : v1::REASON_PIPELINE_REFUSED,
                     {{"detail", Description}});
  case Phase::ReadingInput:
    if (Refused)
      return rejection(v1::REASON_LOADER_REFUSES, {{"detail", Description}});
    return rejection(
        v1::REASON_LOADER_CRASHES,
        {{"file", File}, {"detail", Description}, {"log", excerpt(Child.Log)}});
  case Phase::InPass:
    if (Refused) {
      v1::RunResult Result = rejection(
          v1::REASON_PASS_REFUSES, {{"file", File}, {"detail", Description}});
      *Result.mutable_reached() = Record.site();
      return Result;
    }
    return failure(Record, v1::FINDING_KIND_CRASH, Description);
  case Phase::VerifyingIR:
    return failure(Record, v1::FINDING_KIND_VERIFIER,
                   "the verifier cannot read the result: " + Description);
  case Phase::VerifyingMachineIR:
    return failure(Record, v1::FINDING_KIND_MACHINE_VERIFIER,
                   "the verifier cannot read the result: " + Description);
  case Phase::Internal:
    break;
  }
  return rejection(v1::REASON_CRASH_OUTSIDE_PASSES, {{"detail", Description}});
}

std::optional<v1::Reason> sandboxDenial(const ChildExit &Child) {
  // Code that blocks all signals, as posix_spawn does, cannot be trapped.
  if (WIFSIGNALED(Child.Status) && WTERMSIG(Child.Status) == SIGSYS)
    return makeReason(v1::REASON_SANDBOX_REFUSES,
                      {{"action", "make a forbidden system call"}});
  const CrashRecord &Record = Child.Record;
  if (Record.DeniedAction.get().empty())
    return std::nullopt;
  return makeReason(v1::REASON_SANDBOX_REFUSES,
                    {{"action", toUtf8(Record.DeniedAction.get())},
                     {"object", toUtf8(Record.DeniedObject.get())}});
}

} // namespace passblame
