#include "client/Process.h"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <poll.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

static volatile std::sig_atomic_t Interrupted;

void catchInterruptions() {
  struct sigaction Note = {};
  Note.sa_handler = [](int) { Interrupted = true; };
  Note.sa_flags = SA_RESETHAND | SA_RESTART;
  if (!Interrupted)
    for (int Signal : {SIGINT, SIGTERM})
      sigaction(Signal, &Note, nullptr);
}

bool wasInterrupted() { return Interrupted; }

Process::Process(const std::string &Command, const fs::path &Folder)
    : Log(memfd_create("log", MFD_CLOEXEC)) {
  posix_spawn_file_actions_t Files;
  posix_spawn_file_actions_init(&Files);
  posix_spawn_file_actions_addopen(&Files, STDIN_FILENO, "/dev/null", O_RDONLY,
                                   0);
  posix_spawn_file_actions_adddup2(&Files, Log, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&Files, Log, STDERR_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&Files, STDERR_FILENO + 1);
  if (!Folder.empty())
    posix_spawn_file_actions_addchdir_np(&Files, Folder.c_str());
  posix_spawnattr_t Attributes;
  posix_spawnattr_init(&Attributes);
  posix_spawnattr_setflags(&Attributes, POSIX_SPAWN_SETPGROUP);

  std::array<std::string, 3> Words{"sh", "-c", Command};
  std::array<char *, 4> Arguments{Words[0].data(), Words[1].data(),
                                  Words[2].data(), nullptr};
  int Error = posix_spawn(&Pid, "/bin/sh", &Files, &Attributes,
                          Arguments.data(), environ);
  posix_spawnattr_destroy(&Attributes);
  posix_spawn_file_actions_destroy(&Files);
  if (Error)
    throw std::system_error(Error, std::system_category(), "cannot start sh");
  Ended = static_cast<int>(syscall(SYS_pidfd_open, Pid, 0));
}

Process::~Process() {
  // The group keeps its number until its leader is reaped.
  kill(-Pid, SIGKILL);
  waitpid(Pid, nullptr, 0);
  close(Ended);
  close(Log);
}

std::optional<int> Process::status(int Milliseconds) {
  pollfd Source = {Ended, POLLIN, 0};
  poll(&Source, 1, Milliseconds);
  siginfo_t Info = {};
  waitid(P_PID, Pid, &Info, WEXITED | WNOHANG | WNOWAIT);
  if (Info.si_pid == 0)
    return std::nullopt;
  return Info.si_status + (Info.si_code == CLD_EXITED ? 0 : 128);
}

std::string Process::log(off_t Kept) const {
  off_t Size = lseek(Log, 0, SEEK_END);
  std::string Text(std::min(Size, Kept), '\0');
  Text.resize(std::max<ssize_t>(
      pread(Log, Text.data(), Text.size(), std::max<off_t>(Size - Kept, 0)),
      0));
  return Text.substr(0, Text.find_last_not_of('\n') + 1);
}

Ending runToEnd(const std::string &Command, const fs::path &Folder) {
  Process Running(Command, Folder);
  std::optional<int> Status;
  while (!(Status = Running.status(-1)))
    ;
  return {*Status, Running.log(INT32_MAX)};
}

Scratch::Scratch(const fs::path &In) {
  std::string Name = fs::absolute(In / "passblame-XXXXXX");
  if (!mkdtemp(Name.data()))
    throw std::system_error(errno, std::system_category(),
                            "cannot make " + Name);
  Path = Name;
}

Scratch::~Scratch() {
  std::error_code Ignored;
  fs::remove_all(Path, Ignored);
}

} // namespace passblame
