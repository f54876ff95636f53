#ifndef PASSBLAME_PIPELINES_LINKED_DRIVERS_SIGNALCONTEXT_H
#define PASSBLAME_PIPELINES_LINKED_DRIVERS_SIGNALCONTEXT_H

#include <array>
#include <cstdint>
#include <ucontext.h>

namespace passblame {

/// The state of the code that a signal interrupted.
class SignalContext {
public:
  /// Takes a signal handler's third argument.
  explicit SignalContext(void *Context)
      : State(static_cast<ucontext_t *>(Context)->uc_mcontext) {}

#if defined(__x86_64__)
  uintptr_t instruction() const { return State.gregs[REG_RIP]; }
  uintptr_t argument(int N) const {
    return State.gregs[std::array{REG_RDI, REG_RSI, REG_RDX, REG_R10}[N]];
  }
  void setResult(long Value) { State.gregs[REG_RAX] = Value; }
#elif defined(__aarch64__)
  uintptr_t instruction() const { return State.pc; }
  uintptr_t argument(int N) const { return State.regs[N]; }
  void setResult(long Value) { State.regs[0] = Value; }
#else
#error "The sandbox needs to know this architecture's system call registers"
#endif

private:
  mcontext_t &State;
};

} // namespace passblame

#endif
