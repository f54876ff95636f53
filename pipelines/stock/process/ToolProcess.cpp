#include "pipelines/stock/process/ToolProcess.h"

#include "pipelines/stock/process/Usage.h"
#include "support/process/FileDescriptor.h"
#include "support/process/Interruption.h"
#include "support/process/Spawn.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <set>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>

namespace passblame {

using namespace std::chrono_literals;
using Clock = std::chrono::steady_clock;

static constexpr int PipeSize = 1 << 20;

#ifdef __SANITIZE_ADDRESS__
static constexpr bool HasAsan = true;
#else
static constexpr bool HasAsan = false;
#endif

static void limitResources(pid_t Pid, const ToolLimits &Limits) {
  auto Lower = [Pid](__rlimit_resource Resource, rlim_t Value) {
    rlimit Limit = {};
    prlimit(Pid, Resource, nullptr, &Limit);
    Limit.rlim_cur = Limit.rlim_max = std::min(Value, Limit.rlim_max);
    prlimit(Pid, Resource, &Limit, nullptr);
  };
  // The compiler's own code, and the stacks of its threads, do not count.
  constexpr rlim_t CodeMib = 768;
  Lower(RLIMIT_AS, (Limits.MemoryMib + CodeMib) << 20);
  Lower(RLIMIT_FSIZE, (Limits.MemoryMib + CodeMib) << 20);
  Lower(RLIMIT_CORE, 0);
  // This only backs up the clock that Watcher reads.
  Lower(RLIMIT_CPU, std::lround(2 * Limits.CpuSeconds) + 10);
}

static pid_t start(const Command &Tool, const ToolLimits &Limits, int Output) {
  // llvm-symbolizer would take longer than most compilations. Each malloc arena
  // takes address space, which the memory limit counts.
  std::vector<std::string> Environment{"LLVM_DISABLE_SYMBOLIZATION=1",
                                       "MALLOC_ARENA_MAX=1"};
  Environment.insert(Environment.end(), Tool.Environment.begin(),
                     Tool.Environment.end());
  for (char **Variable = environ; *Variable; ++Variable)
    Environment.emplace_back(*Variable);
  // The first entry for a name is the one that counts.
  std::set<std::string> Names;
  std::erase_if(Environment, [&](const std::string &Variable) {
    return !Names.insert(Variable.substr(0, Variable.find('='))).second;
  });
  FileDescriptor Input(
      open(Tool.Stdin.empty() ? "/dev/null" : Tool.Stdin.c_str(),
           O_RDONLY | O_CLOEXEC));
  SpawnOptions Options{.Program = Tool.Words[0],
                       .Arguments = Tool.Words,
                       .Folder = Tool.Folder,
                       .Environment = Environment,
                       .Stdin = Input.fd(),
                       .Stdout = Output,
                       .Stderr = Output};
  pid_t Pid = spawnPrepared(Options, [&] {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (!HasAsan)
      limitResources(getpid(), Limits);
    if (Limits.Confined)
      enterSandbox(*Limits.Confined, Tool.Words[0]);
  });
  // ASan reserves more address space than any limit allows. So a limit can
  // start only when another program has replaced this one.
  if (HasAsan &&
      Tool.Words[0] != std::filesystem::read_symlink("/proc/self/exe"))
    limitResources(Pid, Limits);
  return Pid;
}

namespace {

/// Follows a running program, and ends it at a limit.
class Watcher {
public:
  Watcher(pid_t Pid, const ToolLimits &Limits, const LineReader &Read)
      : Pid(Pid), Limits(Limits), Read(Read) {}

  /// Returns when the program has ended, and has not been reaped.
  ToolExit follow(int Pipe) {
    FileDescriptor Process(static_cast<int>(syscall(SYS_pidfd_open, Pid, 0)));
    if (!Process.isOpen())
      throw std::system_error(errno, std::system_category(), "pidfd_open");
    for (pollfd Ended = {Process.fd(), POLLIN, 0};;) {
      // LLVM writes a few bytes at a time. To wake up for each would cost more
      // than the compilation, so this waits for the end and not for the pipe.
      constexpr int Milliseconds = 4;
      bool HasEnded = poll(&Ended, 1, Milliseconds) > 0;
      drain(Pipe);
      if (HasEnded)
        break;
      checkLimits();
    }
    if (!Pending.empty())
      Read(Pending);
    return Exit;
  }

private:
  void drain(int Pipe) {
    // A program that prints without end must not keep the limits from working.
    for (Clock::time_point Until = Clock::now() + 50ms; Clock::now() < Until;) {
      ssize_t Size = read(Pipe, Buffer.data(), Buffer.size());
      if (Size <= 0)
        return;
      take({Buffer.data(), static_cast<size_t>(Size)});
    }
  }

  void take(std::string_view Text) {
    // A line of a dump can hold a large constant.
    constexpr size_t MaxLine = 256 << 20;
    while (Exit.WasCut != ToolExit::Cut::Stopped) {
      size_t End = Text.find('\n');
      if (Pending.size() < MaxLine)
        Pending += Text.substr(0, End);
      if (End == std::string_view::npos)
        return;
      Text.remove_prefix(End + 1);
      LineEffect Effect = Read(Pending);
      Pending.clear();
      HasMoved |= Effect == LineEffect::Progress;
      if (Effect == LineEffect::Stop && Exit.WasCut == ToolExit::Cut::No)
        cut(ToolExit::Cut::Stopped, SIGKILL);
    }
  }

  void cut(ToolExit::Cut Why, int Signal) {
    Exit.WasCut = Why;
    CutAt = Clock::now();
    kill(-Pid, Signal);
  }

  void checkLimits() {
    Clock::time_point Now = Clock::now();
    if (Exit.WasCut != ToolExit::Cut::No) {
      if (Now - CutAt > 1s)
        kill(-Pid, SIGKILL);
      return;
    }
    if (Now - LastSample < 20ms)
      return;
    LastSample = Now;
    Usage Used = usageOf(Pid);
    if (Used.CpuSeconds > Exit.CpuSeconds)
      LastWorked = Now;
    Exit.CpuSeconds = Used.CpuSeconds;
    if (std::exchange(HasMoved, false)) {
      StepStart = Used.CpuSeconds;
      Exit.MibBeforeLastStep = LastMib;
    }
    LastMib = Used.ResidentMib;
    Exit.CpuSecondsInLastStep = Used.CpuSeconds - StepStart;

    // CPU limits do not end a program that sleeps. On this signal, LLVM prints
    // its stack.
    std::chrono::duration<double> MaxStandstill(10 * Limits.CpuSecondsInStep +
                                                10);
    if (Used.CpuSeconds >= Limits.CpuSeconds ||
        Exit.CpuSecondsInLastStep >= Limits.CpuSecondsInStep)
      cut(ToolExit::Cut::TimeLimit, SIGXCPU);
    else if (Now - LastWorked > MaxStandstill)
      cut(ToolExit::Cut::Stalled, SIGKILL);
  }

  const pid_t Pid;
  const ToolLimits &Limits;
  const LineReader &Read;
  std::string Buffer = std::string(PipeSize, '\0'), Pending;
  ToolExit Exit;
  bool HasMoved = false;
  double StepStart = 0;
  uint32_t LastMib = 0;
  Clock::time_point LastSample = Clock::now(), LastWorked = LastSample, CutAt;
};

} // namespace

ToolExit runTool(const Command &Tool, const ToolLimits &Limits,
                 const LineReader &Read) {
  std::array<int, 2> Ends{};
  if (pipe2(Ends.data(), O_CLOEXEC) != 0)
    throw std::system_error(errno, std::system_category(), "pipe");
  FileDescriptor ReadEnd(Ends[0]), WriteEnd(Ends[1]);
  fcntl(ReadEnd.fd(), F_SETFL, O_NONBLOCK);
  fcntl(ReadEnd.fd(), F_SETPIPE_SZ, PipeSize);

  pid_t Pid = 0;
  ToolExit Exit;
  {
    Cleanup Killer([&] { Pid = start(Tool, Limits, WriteEnd.fd()); },
                   [&] { kill(-Pid, SIGKILL); });
    Exit = Watcher(Pid, Limits, Read).follow(ReadEnd.fd());
  }
  int Status = 0;
  waitpid(Pid, &Status, 0);
  Exit.Signal = WIFSIGNALED(Status) ? WTERMSIG(Status) : 0;
  Exit.Status = WIFEXITED(Status) ? WEXITSTATUS(Status) : 0;
  return Exit;
}

} // namespace passblame
