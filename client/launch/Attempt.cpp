#include "client/launch/Attempt.h"

#include "support/process/FileDescriptor.h"
#include "support/process/Spawn.h"
#include "support/text/Views.h"

#include <atomic>
#include <cmath>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <fmt/format.h>
#include <pty.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>

namespace passblame {

static constexpr std::array StopSignals{SIGINT, SIGTERM, SIGHUP, SIGQUIT};
static std::atomic<pid_t> Running;
static std::atomic<bool> Interrupted;

static void passSignalOn(int Signal) {
  Interrupted = true;
  if (Running > 0)
    kill(Running, Signal);
}

/// A signal that the build ignores has to stay ignored.
static void handleStopSignals(sighandler_t Handler) {
  for (int Signal : StopSignals)
    if (signal(Signal, Handler) == SIG_IGN)
      signal(Signal, SIG_IGN);
}

int makeMemoryFile() {
  int Fd = memfd_create("passblame", 0);
  fcntl(Fd, F_SETFL, O_APPEND);
  return Fd;
}

static std::string readToEnd(int Fd) {
  std::string Text;
  std::array<char, size_t{16} * 1024> Buffer;
  for (ssize_t Size; (Size = read(Fd, Buffer.data(), Buffer.size())) > 0;)
    Text.append(Buffer.data(), Size);
  return Text;
}

std::string readMemoryFile(int Fd) {
  lseek(Fd, 0, SEEK_SET);
  return readToEnd(Fd);
}

/// Returns the end to read and the end to write. A compiler uses colour only on
/// a terminal.
static std::array<FileDescriptor, 2> openStandInForStderr() {
  std::array<int, 2> Ends{-1, -1};
  termios Mode = {};
  winsize Size = {};
  bool IsTerminal = tcgetattr(STDERR_FILENO, &Mode) == 0 &&
                    ioctl(STDERR_FILENO, TIOCGWINSZ, &Size) == 0;
  cfmakeraw(&Mode);
  if (!IsTerminal || openpty(&Ends[0], &Ends[1], nullptr, &Mode, &Size) != 0)
    std::ignore = pipe(Ends.data());
  return {FileDescriptor(Ends[0]), FileDescriptor(Ends[1])};
}

static void limitTime(pid_t Pid, double Seconds) {
  // LLVM prints its stack at the first limit.
  auto Soft = static_cast<rlim_t>(std::ceil(Seconds));
  const rlimit Limit{Soft, Soft + 5};
  prlimit(Pid, RLIMIT_CPU, &Limit, nullptr);
}

Attempt::Attempt(const Invocation &Command, const Options &How) {
  SpawnOptions Start{.Program = Command.Path,
                     .Arguments = Command.Arguments,
                     .Stdin = SpawnOptions::Inherit,
                     .Stdout = SpawnOptions::Inherit,
                     .Stderr = SpawnOptions::Inherit,
                     .StandsIn = true};
  FileDescriptor Out;
  std::array<FileDescriptor, 2> Errors;
  if (How.HoldsOutput) {
    Out = FileDescriptor(makeMemoryFile());
    Errors = openStandInForStderr();
  }
  if (Out.isOpen() && Errors[1].isOpen()) {
    Start.Stdout = Out.fd();
    Start.Stderr = Errors[1].fd();
  }

  handleStopSignals(passSignalOn);
  if (std::optional<pid_t> Pid = spawn(Start)) {
    Running = *Pid;
    if (Interrupted)
      kill(*Pid, SIGTERM);
    if (How.CpuSeconds > 0)
      limitTime(*Pid, How.CpuSeconds);
    Errors[1] = FileDescriptor();
    Stderr = readToEnd(Errors[0].fd());
    waitpid(*Pid, &WaitStatus, 0);
    Running = 0;
    Stdout = readMemoryFile(Out.fd());
  } else {
    Stderr = fmt::format("passblame-launch: cannot run {}: {}\n",
                         Command.Path.string(), std::strerror(errno));
    WaitStatus = W_EXITCODE(126, 0);
  }
  handleStopSignals(SIG_DFL);
  WasInterrupted = Interrupted;
}

bool Attempt::hasDied() const {
  // clang's driver may turn the death of its front end into an ordinary status.
  return !succeeded() && !WasInterrupted &&
         (WaitStatus != W_EXITCODE(1, 0) || contains(Stderr, "PLEASE submit") ||
          contains(Stderr, "error in backend") ||
          contains(Stderr, "frontend command failed") ||
          contains(Stderr, "LLVM ERROR"));
}

void Attempt::show() const {
  std::fwrite(Stdout.data(), 1, Stdout.size(), stdout);
  std::fflush(stdout);
  std::fwrite(Stderr.data(), 1, Stderr.size(), stderr);
}

void Attempt::exit() const {
  if (WIFSIGNALED(WaitStatus)) {
    // Our core would replace the compiler's.
    const rlimit None{};
    setrlimit(RLIMIT_CORE, &None);
    signal(WTERMSIG(WaitStatus), SIG_DFL);
    raise(WTERMSIG(WaitStatus));
    _exit(128 + WTERMSIG(WaitStatus));
  }
  _exit(WEXITSTATUS(WaitStatus));
}

} // namespace passblame
