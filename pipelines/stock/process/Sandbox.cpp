#include "pipelines/stock/process/Sandbox.h"

#include "support/process/Confinement.h"
#include "support/text/Views.h"

#include <fcntl.h>
#include <sched.h>
#include <seccomp.h>
#include <unistd.h>

namespace passblame {

static void allowOnlyKnownCalls() {
  scmp_filter_ctx Rules = seccomp_init(SCMP_ACT_ERRNO(EPERM));
  auto Add = [&](uint32_t Action, std::string_view Names, auto... Conditions) {
    for (std::string_view Name : split(Names, " "))
      seccomp_rule_add(Rules, Action,
                       seccomp_syscall_resolve_name(std::string(Name).c_str()),
                       sizeof...(Conditions), Conditions...);
  };
  auto Argument = [](unsigned N, scmp_datum_t Mask, scmp_datum_t Value) {
    return scmp_arg_cmp{N, SCMP_CMP_MASKED_EQ, Mask, Value};
  };
  Add(SCMP_ACT_ALLOW,
      // To start, and to end.
      "execve arch_prctl set_tid_address set_robust_list rseq exit exit_group "
      "brk mmap munmap mremap mprotect madvise "
      // Files. Landlock decides which.
      "read pread64 write pwrite64 writev lseek close dup dup2 dup3 ftruncate "
      "fallocate fstat stat lstat newfstatat statx fstatfs statfs access "
      "faccessat faccessat2 readlink readlinkat getcwd getdents64 umask mkdir "
      "mkdirat rename renameat unlink unlinkat "
      // Its own signals and threads, time, and facts about itself.
      "rt_sigaction rt_sigprocmask rt_sigreturn sigaltstack restart_syscall "
      "futex sched_yield clock_gettime clock_nanosleep nanosleep gettimeofday "
      "getpid gettid getuid geteuid getrusage getrandom sched_getaffinity "
      "sysinfo uname");
  // Landlock does not stop a file from being truncated as it is opened to read.
  Add(SCMP_ACT_ALLOW, "openat", Argument(2, O_TRUNC, 0));
  Add(SCMP_ACT_ALLOW, "openat", Argument(2, O_ACCMODE, O_WRONLY));
  Add(SCMP_ACT_ALLOW, "openat", Argument(2, O_ACCMODE, O_RDWR));
  Add(SCMP_ACT_ALLOW, "clone", Argument(0, CLONE_THREAD, CLONE_THREAD));
  Add(SCMP_ACT_ALLOW, "kill tgkill rt_tgsigqueueinfo",
      Argument(0, ~0U, getpid()));
  Add(SCMP_ACT_ALLOW, "prlimit64", Argument(0, ~0U, 0), Argument(2, ~0UL, 0));
  for (int Harmless : {F_GETFD, F_SETFD, F_GETFL})
    Add(SCMP_ACT_ALLOW, "fcntl", Argument(1, ~0U, Harmless));
  // A filter cannot read the flags of clone3, so the C library must use clone.
  Add(SCMP_ACT_ERRNO(ENOSYS), "clone3");
  Add(SCMP_ACT_ERRNO(ENOTTY), "ioctl");
  if (int Error = -seccomp_load(Rules))
    throw std::system_error(Error, std::system_category(), "seccomp");
}

void enterSandbox(const Sandbox &Limits, const std::string &Program) {
  FileRights Rights{.Readable = Limits.Readable,
                    .Runnable = {Program},
                    .Writable = Limits.Folder};
  Rights.Readable.insert(Rights.Readable.end(),
                         {"/etc/ld.so.cache", "/proc/cpuinfo"});
  for (const std::filesystem::path &File : Limits.Readable)
    if (File.filename().string().starts_with("ld-"))
      Rights.Runnable.push_back(File);
  restrictFiles(Rights);
  allowOnlyKnownCalls();
}

} // namespace passblame
