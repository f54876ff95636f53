#include "support/process/WorkerProcess.h"

#include "proto/Protocol.h"
#include "proto/worker.pb.h"
#include "support/process/Spawn.h"

#include <array>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/wait.h>

namespace passblame {

/// These settings suit malloc to LLVM's many small objects. Another allocator
/// would gain little more, and lose the checks that make the stock tools abort
/// on a corrupt heap.
static constexpr const char *MallocTuning =
    "GLIBC_TUNABLES=glibc.malloc.tcache_count=200:"
    "glibc.malloc.mxfast=0:glibc.malloc.hugetlb=1";

namespace {

/// Until it has said hello, a worker does not notice its parent's death. If the
/// parent dies while this object lives, the write end of a pipe closes, and the
/// kernel kills the worker.
class ParentDeathPipe {
public:
  ParentDeathPipe() {
    std::array<int, 2> Ends{-1, -1};
    std::ignore = pipe2(Ends.data(), O_CLOEXEC);
    ReadEnd = FileDescriptor(Ends[0]);
    WriteEnd = FileDescriptor(Ends[1]);
  }
  ~ParentDeathPipe() { fcntl(readEnd(), F_SETFL, 0); }

  int readEnd() const { return ReadEnd.fd(); }
  void arm(pid_t Group) const {
    fcntl(readEnd(), F_SETOWN, -Group);
    fcntl(readEnd(), F_SETSIG, SIGKILL);
    fcntl(readEnd(), F_SETFL, O_ASYNC);
  }

private:
  FileDescriptor ReadEnd, WriteEnd;
};

} // namespace

static SpawnOptions optionsFor(const WorkerCommand &Command) {
  SpawnOptions Options{.Program = Command.Program,
                       .Arguments = {Command.Program}};
  // Jobs can read their own memory, so they must get none of our environment.
  if (Command.Compiler.empty()) {
    Options.Environment = minimalEnvironment(MallocTuning);
    return Options;
  }
  Options.Arguments.push_back(Command.Compiler);
  if (!Command.OwnEnvironment) {
    Options.Environment = minimalEnvironment("PATH=/usr/bin:/bin");
    if (const char *Folder = std::getenv("TMPDIR"))
      Options.Environment->push_back(std::string("TMPDIR=") + Folder);
  } else if (!Command.OwnEnvironment->empty()) {
    Options.Program = "/usr/bin/env";
    Options.Arguments.insert(Options.Arguments.begin(),
                             Command.OwnEnvironment->begin(),
                             Command.OwnEnvironment->end());
    Options.Arguments.insert(Options.Arguments.begin(), "env");
  }
  return Options;
}

WorkerProcess::WorkerProcess(const WorkerCommand &Command,
                             std::chrono::seconds MaxWait) {
  const std::string &Program = Command.Program;
  auto [Mine, Theirs] = Socket::pair();
  ParentDeathPipe UntilHello;
  SpawnOptions Options = optionsFor(Command);
  Options.Stdin = UntilHello.readEnd();
  Options.Stderr = SpawnOptions::Inherit;
  Options.Channel = Theirs.fd();
  Options.ResetsSignals = true;
  Pid = spawn(Options).value_or(0);
  if (!Pid) {
    const char *Cause = std::strerror(errno);
    Hello.set_error("cannot start " + Program + ": " + Cause);
    return;
  }
  UntilHello.arm(Pid);
  Link = std::move(Mine);
  Theirs = Socket();

  constexpr time_t SilenceSeconds = 120;
  Link.setTimeout(MaxWait.count());
  v1::Reply First;
  errno = 0;
  bool HasAnswered = Link.receive(First) && First.has_hello();
  if (HasAnswered && First.protocol() == PASSBLAME_PROTOCOL)
    Hello = First.hello();
  else if (HasAnswered)
    Hello.set_error(Program + " is a worker of another release of passblame; "
                              "rebuild it, or restart an older passblamed");
  else if (errno == EAGAIN)
    Hello.set_error(Program + " did not answer within " +
                    std::to_string(MaxWait.count()) +
                    " s of its start; remove it, or rebuild it");
  else
    Hello.set_error(Program + " exited as it started; rebuild it against its "
                              "LLVM");
  // While it runs a job, a worker reports progress several times a second.
  Link.setTimeout(SilenceSeconds);
}

WorkerProcess::~WorkerProcess() {
  if (!Pid)
    return;
  // On SIGTERM, the worker kills everything that its job started.
  kill(-Pid, SIGTERM);
  kill(-Pid, SIGCONT);
  constexpr int ExitMilliseconds = 2000;
  pollfd Closed = {Link.fd(), 0, 0};
  poll(&Closed, 1, ExitMilliseconds);
  kill(-Pid, SIGKILL);
  waitpid(Pid, nullptr, 0);
}

} // namespace passblame
