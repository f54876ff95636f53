#include "pipelines/linked/worker/Sandbox.h"

#include "pipelines/linked/drivers/CrashHandlers.h"
#include "pipelines/linked/drivers/Rejection.h"
#include "pipelines/linked/drivers/SignalContext.h"
#include "pipelines/linked/drivers/Stderr.h"
#include "support/process/Socket.h"

#include "support/Findings.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"

#include "llvm/Support/MemoryBuffer.h"

#include <bit>
#include <cmath>
#include <csignal>
#include <fcntl.h>
#include <fstream>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

using namespace llvm;

namespace passblame {

static std::string Filter;

void prepareSandbox() {
  scmp_filter_ctx Rules = seccomp_init(SCMP_ACT_TRAP);
  auto Add = [&](uint32_t Action, StringRef Names, auto... Conditions) {
    for (StringRef Name : split(Names, ' '))
      seccomp_rule_add(Rules, Action,
                       seccomp_syscall_resolve_name(Name.str().c_str()),
                       sizeof...(Conditions), Conditions...);
  };
  Add(SCMP_ACT_ALLOW,
      // Memory.
      "brk mmap munmap mremap mprotect madvise memfd_create "
      // Descriptors that the process already has.
      "read pread64 write writev sendto lseek fstat close close_range dup dup2 "
      "dup3 poll ppoll "
      // Its own signals, threads and children.
      "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall "
      "futex set_robust_list rseq sched_yield wait4 exit exit_group "
      // Time, and facts about itself.
      "setitimer clock_gettime clock_nanosleep nanosleep gettimeofday getpid "
      "getppid gettid getrusage getrandom sched_getaffinity sysinfo uname");
  auto Argument = [](unsigned N, scmp_datum_t Mask, scmp_datum_t Value) {
    return scmp_arg_cmp{N, SCMP_CMP_MASKED_EQ, Mask, Value};
  };
  Add(SCMP_ACT_ALLOW, "clone",
      Argument(0,
               CLONE_VFORK | CLONE_PARENT | CLONE_NEWNS | CLONE_NEWCGROUP |
                   CLONE_NEWUTS | CLONE_NEWIPC | CLONE_NEWUSER | CLONE_NEWPID |
                   CLONE_NEWNET,
               0));
  // A datagram socket could send to any address; a stream cannot.
  Add(SCMP_ACT_ALLOW, "socketpair", Argument(0, ~0U, AF_UNIX),
      Argument(1, 0xf, SOCK_STREAM));
  Add(SCMP_ACT_ALLOW, "prctl", Argument(0, ~0U, PR_SET_PDEATHSIG),
      Argument(1, ~0U, SIGKILL));
  Add(SCMP_ACT_ALLOW, "prlimit64", Argument(0, ~0U, 0), Argument(2, ~0UL, 0));
  // The C library and LLVM try these calls, and work without them. A filter
  // cannot read the flags of clone3, so the C library must fall back to clone.
  Add(SCMP_ACT_ERRNO(ENOSYS), "clone3 statx");
  Add(SCMP_ACT_ERRNO(ENOTTY), "ioctl");
  Add(SCMP_ACT_ERRNO(ENOENT), "getcwd readlink readlinkat");
  // Abseil tries to name its memory. Older headers lack PR_SET_VMA.
  constexpr scmp_datum_t SetVma = 0x53564d41;
  Add(SCMP_ACT_ERRNO(EINVAL), "prctl", Argument(0, ~0U, SetVma));

  Socket File(memfd_create("filter", 0));
  if (seccomp_export_bpf(Rules, File.fd()) == 0)
    Filter = readWrittenBytes(File);
  seccomp_release(Rules);
}

static long deny(StringRef Action, StringRef Object) {
  CrashRecord &Record = crashRecord();
  if (Record.DeniedAction.get().empty()) {
    Record.DeniedAction.set(Action);
    Record.DeniedObject.set(Object);
  }
  return -EPERM;
}

/// On all hosts but x86, LLVM reads this file for -mcpu=native.
static constexpr const char *CpuInfoPath = "/proc/cpuinfo";
static std::unique_ptr<MemoryBuffer> CpuInfo;

static long openCopy(StringRef Content) {
  int Fd = memfd_create("copy", 0);
  write(Fd, Content.data(), Content.size());
  lseek(Fd, 0, SEEK_SET);
  return Fd;
}

static long openFile(StringRef Path, uintptr_t Flags) {
  if ((Flags & O_ACCMODE) != O_RDONLY)
    return deny("write", Path);
  if (std::optional<MemoryBufferRef> File = sideFile(Path))
    return openCopy(File->getBuffer());
  if (CpuInfo && Path == CpuInfoPath)
    return openCopy(CpuInfo->getBuffer());
  // The C library and LLVM try to read these files, and work without them.
  constexpr std::array Optional{"/proc/self/fd", "/proc/sys/vm/",
                                CpuInfoPath,     "/sys/devices/system/cpu",
                                "/dev/urandom",  "/etc/localtime"};
  if (Path.empty() || crashRecord().SourcesAreOptional ||
      any_of(Optional, [&](StringRef Name) { return Path.starts_with(Name); }))
    return -ENOENT;
  return deny("read", Path);
}

/// Emulates stat() by opening the file, or access() if \p Status is null.
static long inspectFile(StringRef Path, uintptr_t Status) {
  long Fd = openFile(Path, O_RDONLY);
  if (Fd < 0)
    return Fd;
  if (Status)
    syscall(SYS_fstat, Fd, Status);
  close(static_cast<int>(Fd));
  return 0;
}

/// Emulates a system call that the filter trapped.
static long emulate(int Call, const SignalContext &State) {
  auto Path = [&](int N) -> StringRef {
    return std::bit_cast<const char *>(State.argument(N));
  };
  switch (Call) {
  case SCMP_SYS(openat):
    return openFile(Path(1), State.argument(2));
  case SCMP_SYS(newfstatat):
    // The C library spells fstat this way.
    if (Path(1).empty())
      return syscall(SYS_fstat, State.argument(0), State.argument(2)) ? -errno
                                                                      : 0;
    return inspectFile(Path(1), State.argument(2));
  // An LLVM that was built for an older C library makes these calls.
  case SCMP_SYS(stat):
  case SCMP_SYS(lstat):
    return inspectFile(Path(0), State.argument(1));
  case SCMP_SYS(access):
    return inspectFile(Path(0), 0);
  case SCMP_SYS(faccessat):
  case SCMP_SYS(faccessat2):
    return inspectFile(Path(1), 0);
  case SCMP_SYS(mkdir):
    return deny("write", Path(0));
  case SCMP_SYS(mkdirat):
    return deny("write", Path(1));
  case SCMP_SYS(execve):
    return deny("run", Path(0));
  case SCMP_SYS(tgkill):
  case SCMP_SYS(kill):
    // This is how abort() ends. The filter cannot know a later fork's pid.
    if (static_cast<pid_t>(State.argument(0)) == getpid())
      recordAndExit(
          ExitCause::Signal, "",
          static_cast<int>(State.argument(Call == SCMP_SYS(kill) ? 1 : 2)),
          std::bit_cast<const void *>(State.instruction()));
    return deny("signal", "another process");
  default:
    return deny("make the system call",
                seccomp_syscall_resolve_num_arch(SCMP_ARCH_NATIVE, Call));
  }
}

static void lowerLimit(__rlimit_resource Resource, rlim_t Value) {
  rlimit Limit = {};
  getrlimit(Resource, &Limit);
  Limit.rlim_cur = Limit.rlim_max = std::min(Value, Limit.rlim_max);
  setrlimit(Resource, &Limit);
}

/// Without the filter, LLVM would open whatever has that name on this machine.
static Error refuseNamedFiles(const v1::Request &Request) {
  for (const v1::File &File : Request.side_files())
    for (StringRef Word : Request.arguments())
      if (Word.contains(File.name()))
        return reject(v1::REASON_SIDE_FILE_NEEDS_SANDBOX,
                      {{"file", File.name()}});
  return Error::success();
}

Error enterSandbox(const v1::Task &Task, const SideFiles &Files) {
  const v1::Request &Request = Task.request();
  // The memory that is mapped already, such as LLVM's code, does not count
  // towards the job's limit.
  rlim_t Pages = 0;
  std::ifstream("/proc/self/statm") >> Pages;
  rlim_t Memory = rlim_t{Request.memory_limit_mib()} << 20;
  lowerLimit(RLIMIT_AS, Pages * getpagesize() + Memory);
  lowerLimit(RLIMIT_FSIZE, Memory);
  lowerLimit(RLIMIT_NOFILE, 64);
  lowerLimit(RLIMIT_CORE, 0);
  // Each fork's CPU time starts at zero. This limit backs up the timer of
  // limitTime(), which a run could stop.
  lowerLimit(RLIMIT_CPU, std::lround(2 * Request.timeout_seconds()) + 10);

  if (namesHostCpu(Request))
    if (auto Read = MemoryBuffer::getFileAsStream(CpuInfoPath))
      CpuInfo = std::move(*Read);
  OwnSideFiles = &Files;
  if (Task.no_sandbox())
    return refuseNamedFiles(Request);
  struct sigaction Trap = {};
  Trap.sa_flags = SA_SIGINFO | SA_NODEFER;
  Trap.sa_sigaction = [](int, siginfo_t *Info, void *Context) {
    SignalContext State(Context);
    State.setResult(emulate(Info->si_syscall, State));
  };
  sigaction(SIGSYS, &Trap, nullptr);

  sock_fprog Program = {
      static_cast<unsigned short>(Filter.size() / sizeof(sock_filter)),
      reinterpret_cast<sock_filter *>(Filter.data())};
  if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) ||
      prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &Program))
    return reject(v1::REASON_NO_SANDBOX, {{"detail", strerror(errno)}});
  return Error::success();
}

} // namespace passblame
