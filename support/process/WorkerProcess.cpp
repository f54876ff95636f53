#include "support/process/WorkerProcess.h"

#include "proto/worker.pb.h"
#include "support/process/Environment.h"

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>
#include <vector>

namespace passblame {

/// Jobs can read their own memory, so the worker gets none of the daemon's
/// secrets: only what the dynamic loader needs, and settings that suit malloc
/// to LLVM's many small objects. Another allocator would gain little more, and
/// lose the checks that make the stock tools abort on a corrupt heap.
static std::vector<char *> workerEnvironment() {
  static std::string Tuning = "GLIBC_TUNABLES=glibc.malloc.tcache_count=200:"
                              "glibc.malloc.mxfast=0:glibc.malloc.hugetlb=1";
  return bareEnvironment(Tuning);
}

namespace {

/// Until it has said hello, a worker does not notice its owner's death. This
/// pipe has the kernel kill it then, as the end for writing closes.
class Lifeline {
public:
  Lifeline() { std::ignore = pipe2(Ends.data(), O_CLOEXEC); }
  Lifeline(const Lifeline &) = delete;
  Lifeline &operator=(const Lifeline &) = delete;
  ~Lifeline() {
    fcntl(workersEnd(), F_SETFL, 0);
    for (int End : Ends)
      close(End);
  }

  int workersEnd() const { return Ends[0]; }
  void attach(pid_t Group) const {
    fcntl(workersEnd(), F_SETOWN, -Group);
    fcntl(workersEnd(), F_SETSIG, SIGKILL);
    fcntl(workersEnd(), F_SETFL, O_ASYNC);
  }

private:
  std::array<int, 2> Ends{-1, -1};
};

} // namespace

static int spawn(pid_t &Pid, std::string Program, int Fd, int Input) {
  posix_spawn_file_actions_t Files;
  posix_spawn_file_actions_init(&Files);
  posix_spawn_file_actions_adddup2(&Files, Input, STDIN_FILENO);
  posix_spawn_file_actions_adddup2(&Files, Fd, Socket::Inherited);
  posix_spawn_file_actions_addopen(&Files, STDOUT_FILENO, "/dev/null", O_WRONLY,
                                   0);
  posix_spawn_file_actions_addclosefrom_np(&Files, Socket::Inherited + 1);

  // In a group of its own, Ctrl-C reaches the worker only through its owner.
  posix_spawnattr_t Attributes;
  posix_spawnattr_init(&Attributes);
  sigset_t Signals;
  sigemptyset(&Signals);
  posix_spawnattr_setsigmask(&Attributes, &Signals);
  sigfillset(&Signals);
  posix_spawnattr_setsigdefault(&Attributes, &Signals);
  posix_spawnattr_setflags(&Attributes, POSIX_SPAWN_SETPGROUP |
                                            POSIX_SPAWN_SETSIGMASK |
                                            POSIX_SPAWN_SETSIGDEF);

  std::array<char *, 2> Arguments{Program.data(), nullptr};
  int Error = posix_spawn(&Pid, Program.c_str(), &Files, &Attributes,
                          Arguments.data(), workerEnvironment().data());
  posix_spawnattr_destroy(&Attributes);
  posix_spawn_file_actions_destroy(&Files);
  return Error;
}

WorkerProcess::WorkerProcess(const std::string &Program) {
  auto [Mine, Theirs] = Socket::pair();
  Lifeline UntilHello;
  if (int Error = spawn(Pid, Program, Theirs.fd(), UntilHello.workersEnd())) {
    Pid = 0;
    Hello.set_error("cannot start " + Program + ": " + std::strerror(Error));
    return;
  }
  UntilHello.attach(Pid);
  Link = std::move(Mine);
  Theirs = Socket();

  constexpr time_t StartSeconds = 20, SilenceSeconds = 120;
  Link.setPatience(StartSeconds);
  v1::Reply First;
  errno = 0;
  if (Link.receive(First) && First.has_hello())
    Hello = First.hello();
  else if (errno == EAGAIN)
    Hello.set_error(Program + " did not answer within " +
                    std::to_string(StartSeconds) +
                    " s of its start; remove it, or rebuild it");
  else
    Hello.set_error(Program + " exited as it started; rebuild it against its "
                              "LLVM");
  // At work, it speaks several times a second.
  Link.setPatience(SilenceSeconds);
}

WorkerProcess::~WorkerProcess() {
  if (!Pid)
    return;
  // The worker answers this by killing everything that its job started.
  kill(-Pid, SIGTERM);
  kill(-Pid, SIGCONT);
  constexpr int ExitMilliseconds = 2000;
  pollfd Closed = {Link.fd(), 0, 0};
  poll(&Closed, 1, ExitMilliseconds);
  kill(-Pid, SIGKILL);
  waitpid(Pid, nullptr, 0);
}

} // namespace passblame
