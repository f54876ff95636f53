#include "support/process/Confinement.h"

#include "support/process/Process.h"
#include "support/text/Strings.h"

#include <absl/strings/str_split.h>
#include <fcntl.h>
#include <linux/landlock.h>
#include <re2/re2.h>
#include <seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

static long throwIfNegative(long Result, const char *What) {
  if (Result < 0)
    throw std::system_error(errno, std::system_category(), What);
  return Result;
}

void restrictFiles(const FileRights &Rights) {
  throwIfNegative(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "seccomp");
  // These are all rights of Landlock's first version. With them handled, moving
  // a file to another folder is refused too.
  constexpr uint64_t All = 2 * LANDLOCK_ACCESS_FS_MAKE_SYM - 1;
  constexpr uint64_t Read = LANDLOCK_ACCESS_FS_READ_FILE,
                     Write = LANDLOCK_ACCESS_FS_WRITE_FILE;
  landlock_ruleset_attr Handled = {.handled_access_fs = All};
  FileDescriptor Rules(static_cast<int>(throwIfNegative(
      syscall(SYS_landlock_create_ruleset, &Handled, sizeof Handled, 0),
      "Landlock")));
  // A path that does not exist needs no rule.
  auto Allow = [&](const fs::path &Path, uint64_t Access) {
    FileDescriptor File(open(Path.c_str(), O_PATH | O_CLOEXEC));
    landlock_path_beneath_attr Rule = {Access, File.fd()};
    syscall(SYS_landlock_add_rule, Rules.fd(), LANDLOCK_RULE_PATH_BENEATH,
            &Rule, 0);
  };
  for (const fs::path &Path : Rights.Readable)
    Allow(Path, Read);
  for (const fs::path &Path : Rights.Runnable)
    Allow(Path, Read | LANDLOCK_ACCESS_FS_EXECUTE);
  for (const fs::path &Path : Rights.Listable)
    Allow(Path, Read | LANDLOCK_ACCESS_FS_READ_DIR);
  Allow("/dev/null", Read | Write);
  Allow("/dev/urandom", Read);
  // The program can make no links or pipes, so whatever passblame later reads
  // in the folder is the program's own output.
  Allow(Rights.Writable,
        Read | Write | LANDLOCK_ACCESS_FS_READ_DIR |
            LANDLOCK_ACCESS_FS_MAKE_REG | LANDLOCK_ACCESS_FS_MAKE_DIR |
            LANDLOCK_ACCESS_FS_REMOVE_FILE | LANDLOCK_ACCESS_FS_REMOVE_DIR);
  throwIfNegative(syscall(SYS_landlock_restrict_self, Rules.fd(), 0),
                  "Landlock");
}

/// Refuses the system calls that Landlock does not control.
static void restrictSyscalls() {
  constexpr const char *Refused =
      // The network, and other processes.
      "socket connect bind io_uring_setup kill tkill rt_sigqueueinfo "
      "rt_tgsigqueueinfo pidfd_open ptrace process_vm_readv process_vm_writev "
      "keyctl add_key request_key bpf perf_event_open "
      "unshare setns "
      // Changing a file without opening it for writing.
      "truncate chmod fchmod fchmodat fchmodat2 chown fchown lchown fchownat "
      "utime utimes futimesat utimensat setxattr lsetxattr fsetxattr "
      "removexattr lremovexattr fremovexattr open_by_handle_at openat2";
  scmp_filter_ctx Rules = seccomp_init(SCMP_ACT_ALLOW);
  for (absl::string_view Name : absl::StrSplit(Refused, ' '))
    seccomp_rule_add(Rules, SCMP_ACT_ERRNO(EPERM),
                     seccomp_syscall_resolve_name(std::string(Name).c_str()),
                     0);
  // Opening for reading can truncate too.
  auto Truncates = [](unsigned FlagsIndex) {
    return scmp_arg_cmp{FlagsIndex, SCMP_CMP_MASKED_EQ, O_ACCMODE | O_TRUNC,
                        O_RDONLY | O_TRUNC};
  };
  seccomp_rule_add(Rules, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(open), 1,
                   Truncates(1));
  seccomp_rule_add(Rules, SCMP_ACT_ERRNO(EPERM), SCMP_SYS(openat), 1,
                   Truncates(2));
  int Error = -seccomp_load(Rules);
  seccomp_release(Rules);
  if (Error)
    throw std::system_error(Error, std::system_category(), "seccomp");
}

void confineThread(const Confinement &Limits, const fs::path &Folder) {
  FileRights Rights{.Runnable = Limits.Readable,
                    .Listable = Limits.Readable,
                    .Writable = Folder};
  Rights.Runnable.insert(Rights.Runnable.end(),
                         {"/bin", "/lib", "/lib64", "/usr/bin", "/usr/lib",
                          "/usr/lib64", "/etc/ld.so.cache", "/proc/cpuinfo"});
  restrictFiles(Rights);
  restrictSyscalls();
}

Confinement confinementFor(const std::vector<std::string> &Programs) {
  const Confinement ReadOnly{{"/"}};
  Process Ldd("ldd " + shellJoin(Programs), {.Limits = &ReadOnly});
  Ldd.wait();
  Confinement Limits{{Programs.begin(), Programs.end()}};
  static const RE2 Library(R"((?m)(?:=> |^\t)(/.+) \(0x)");
  std::string Listed = Ldd.log(INT32_MAX), Path;
  for (re2::StringPiece Rest = Listed;
       RE2::FindAndConsume(&Rest, Library, &Path);)
    Limits.Readable.emplace_back(Path);
  return Limits;
}

} // namespace passblame
