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

void die(Death Cause, StringRef Message, int Signal, const void *Where) {
  Blackbox &Box = blackbox();
  // Unwinding a smashed stack can fault; the first cause stands.
  if (Box.Cause == Death::Unrecorded) {
    Box.Cause = Cause;
    Box.Signal = Signal;
    Box.Message.set(Message);
    int Depth = backtrace(Box.Stack.data(), static_cast<int>(Box.Stack.size()));
    auto *End = Box.Stack.data() + Depth;
    auto *First = std::find(Box.Stack.data(), End, Where);
    if (First != End)
      End = std::copy(First, End, Box.Stack.data());
    Box.Depth = static_cast<int>(End - Box.Stack.data());
  }
  _exit(1);
}

void prepareToDie() {
  void *Frame = nullptr;
  backtrace(&Frame, 1);
  blackbox();
}

static const void *interrupted(void *Context) {
  return std::bit_cast<const void *>(Registers(Context).instruction());
}

static void handle(int Signal, void (*Handler)(int, siginfo_t *, void *)) {
  struct sigaction Action = {};
  Action.sa_sigaction = Handler;
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART | SA_NODEFER;
  sigaction(Signal, &Action, nullptr);
}

void recordDeaths() {
  // A stack overflow leaves no room for its own handler.
  static std::array<char, size_t{128} * 1024> Spare;
  stack_t Stack = {.ss_sp = Spare.data(), .ss_size = Spare.size()};
  sigaltstack(&Stack, nullptr);

  for (int Fatal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    handle(Fatal, [](int Signal, siginfo_t *, void *Context) {
      die(Death::Signal, "", Signal, interrupted(Context));
    });
  install_fatal_error_handler([](void *, const char *Reason, bool IsBug) {
    die(IsBug ? Death::FatalError : Death::Refusal, Reason);
  });
  install_bad_alloc_error_handler(
      [](void *, const char *, bool) { die(Death::OutOfMemory, ""); });
  std::set_new_handler([] { die(Death::OutOfMemory, ""); });
}

// Reading the CPU clock around every pass would be costly. An execution that
// is running both at half time and at full time has used half of the limit.
static volatile uint32_t MomentAtLastTick;
static volatile int TicksLeft;

static void tickEvery(double Seconds, int Ticks) {
  MomentAtLastTick = UINT32_MAX;
  TicksLeft = Ticks;
  handle(SIGPROF, [](int, siginfo_t *, void *Context) {
    const Blackbox &Box = blackbox();
    if (Box.Doing == Phase::InPass && Box.Moment == MomentAtLastTick)
      die(Death::Hang, "", 0, interrupted(Context));
    TicksLeft = TicksLeft - 1;
    if (TicksLeft == 0)
      die(Death::Timeout, "");
    MomentAtLastTick = Box.Doing == Phase::InPass ? Box.Moment : UINT32_MAX;
  });
  auto Micros = std::max(static_cast<long>(Seconds * 1e6), 1L);
  timeval Period = {Micros / 1000000, Micros % 1000000};
  itimerval Timer = {Period, Period};
  setitimer(ITIMER_PROF, &Timer, nullptr);
}

static double Limit;

void limitTime(double Seconds) {
  Limit = Seconds;
  tickEvery(Seconds / 2, 2);
}

void loseInterest() {
  constexpr double Patience = 1;
  if (Limit > 2 * Patience)
    tickEvery(Patience, static_cast<int>(Limit / Patience));
  Limit = 0;
}

} // namespace passblame
