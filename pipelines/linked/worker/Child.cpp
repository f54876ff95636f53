#include "pipelines/linked/worker/Child.h"

#include <array>
#include <csignal>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

namespace passblame {

Child::Child(CrashRecord &Record, llvm::function_ref<void(const Socket &)> Body)
    : Record(Record) {
  auto [ParentEnd, ChildEnd] = Socket::pair();
  auto [LogReader, LogWriter] = Socket::pair();
  pid_t Parent = getpid();
  if (ParentEnd.fd() < 0 || LogReader.fd() < 0)
    return;
  Pid = fork();
  if (Pid != 0) {
    if (Pid > 0) {
      Link = std::move(ParentEnd);
      LogSource = std::move(LogReader);
    }
    return;
  }

  setCrashRecord(Record);
  prctl(PR_SET_PDEATHSIG, SIGKILL);
  if (getppid() != Parent)
    _exit(1);
  dup2(LogWriter.fd(), STDOUT_FILENO);
  dup2(LogWriter.fd(), STDERR_FILENO);
  dup2(ChildEnd.fd(), Socket::Inherited);
  close_range(Socket::Inherited + 1, ~0U, 0);
  Body(Socket(Socket::Inherited));
  // Tearing down a module and LLVM's globals would only cost time.
  _exit(0);
}

bool Child::readLog() {
  constexpr size_t Kept = size_t{64} * 1024;
  std::array<char, size_t{16} * 1024> Buffer;
  ssize_t Size = read(LogSource.fd(), Buffer.data(), Buffer.size());
  if (Size <= 0) {
    LogSource = Socket();
    return false;
  }
  if (Log.size() > 2 * Kept)
    Log.erase(0, Log.size() - Kept);
  Log.append(Buffer.data(), Size);
  return true;
}

Child::Event Child::next(google::protobuf::MessageLite &Message,
                         int Milliseconds) {
  if (Pid < 0)
    return Event::End;
  std::array<pollfd, 2> Sources{
      {{Link.fd(), POLLIN, 0}, {LogSource.fd(), POLLIN, 0}}};
  poll(Sources.data(), Sources.size(), Milliseconds);
  if (Sources[1].revents)
    readLog();
  if (!Sources[0].revents)
    return Event::Quiet;
  return Link.receive(Message) ? Event::Message : Event::End;
}

bool Child::receive(google::protobuf::MessageLite &Message) {
  Event Next = Event::Quiet;
  while (Next == Event::Quiet)
    Next = next(Message);
  return Next == Event::Message;
}

ChildExit Child::reap() {
  // A failed fork is reported like SIGKILL, which is inconclusive and blames no
  // pass.
  int Status = SIGKILL;
  if (Pid > 0) {
    while (readLog())
      ;
    waitpid(Pid, &Status, 0);
  }
  return {Record, Status, std::move(Log)};
}

} // namespace passblame
