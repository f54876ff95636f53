#include "pipelines/linked/drivers/CrashHandlers.h"

#include "pipelines/linked/drivers/SignalContext.h"

#include "llvm/Support/ErrorHandling.h"

#include <bit>
#include <csignal>
#include <execinfo.h>
#include <new>
#include <sys/time.h>
#include <unistd.h>

using namespace llvm;

namespace passblame {

void recordAndExit(ExitCause Cause, StringRef Message, int Signal,
                   const void *Where) {
  CrashRecord &Record = crashRecord();
  // Unwinding a corrupt stack can fault and get here again. Keep the first
  // cause.
  if (Record.Cause == ExitCause::Unrecorded) {
    Record.Cause = Cause;
    Record.Signal = Signal;
    Record.Message.set(Message);
    int Depth =
        backtrace(Record.Stack.data(), static_cast<int>(Record.Stack.size()));
    auto *End = Record.Stack.data() + Depth;
    auto *First = std::find(Record.Stack.data(), End, Where);
    if (First != End)
      End = std::copy(First, End, Record.Stack.data());
    Record.Depth = static_cast<int>(End - Record.Stack.data());
  }
  _exit(1);
}

void prepareCrashHandlers() {
  void *Frame = nullptr;
  backtrace(&Frame, 1);
  crashRecord();
}

static const void *interruptedInstruction(void *Context) {
  return std::bit_cast<const void *>(SignalContext(Context).instruction());
}

static void setHandler(int Signal, void (*Handler)(int, siginfo_t *, void *)) {
  struct sigaction Action = {};
  Action.sa_sigaction = Handler;
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER;
  sigaction(Signal, &Action, nullptr);
}

void installCrashHandlers() {
  // A stack overflow leaves no room for its own handler.
  static std::array<char, size_t{128} * 1024> HandlerStack;
  stack_t Stack = {.ss_sp = HandlerStack.data(),
                   .ss_size = HandlerStack.size()};
  sigaltstack(&Stack, nullptr);

  for (int Fatal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    setHandler(Fatal, [](int Signal, siginfo_t *, void *Context) {
      recordAndExit(ExitCause::Signal, "", Signal,
                    interruptedInstruction(Context));
    });
  install_fatal_error_handler([](void *, const char *Reason, bool IsBug) {
    recordAndExit(IsBug ? ExitCause::FatalError : ExitCause::Refusal, Reason);
  });
  install_bad_alloc_error_handler([](void *, const char *, bool) {
    recordAndExit(ExitCause::OutOfMemory, "");
  });
  std::set_new_handler([] { recordAndExit(ExitCause::OutOfMemory, ""); });
}

// Reading the CPU clock around every pass would be costly. An execution that
// is running both at half time and at full time has used half of the limit.
static volatile uint32_t BoundaryAtLastTick;
static volatile int TicksLeft;

static void tickEvery(double Seconds, int Ticks) {
  BoundaryAtLastTick = UINT32_MAX;
  TicksLeft = Ticks;
  setHandler(SIGPROF, [](int, siginfo_t *, void *Context) {
    const CrashRecord &Record = crashRecord();
    if (Record.CurrentPhase == Phase::InPass &&
        Record.Boundary == BoundaryAtLastTick)
      recordAndExit(ExitCause::Hang, "", 0, interruptedInstruction(Context));
    TicksLeft = TicksLeft - 1;
    if (TicksLeft == 0)
      recordAndExit(ExitCause::Timeout, "");
    BoundaryAtLastTick =
        Record.CurrentPhase == Phase::InPass ? Record.Boundary : UINT32_MAX;
  });
  auto Micros = std::max(static_cast<long>(Seconds * 1e6), 1L);
  timeval Period = {Micros / 1000000, Micros % 1000000};
  itimerval Timer = {Period, Period};
  setitimer(ITIMER_PROF, &Timer, nullptr);
}

static double TimeLimit;

void limitTime(double Seconds) {
  TimeLimit = Seconds;
  tickEvery(Seconds / 2, 2);
}

void shortenHangLimit() {
  constexpr double TickSeconds = 1;
  if (TimeLimit > 2 * TickSeconds)
    tickEvery(TickSeconds, static_cast<int>(TimeLimit / TickSeconds));
  TimeLimit = 0;
}

} // namespace passblame
