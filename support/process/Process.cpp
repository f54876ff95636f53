#include "support/process/Process.h"

#include "support/process/Environment.h"

#include <array>
#include <csignal>
#include <fcntl.h>
#include <fmt/format.h>
#include <fstream>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

static pid_t spawn(const std::string &Command, const ProcessOptions &Options,
                   int Log) {
  if (Options.Limits)
    confineThread(*Options.Limits, Options.Folder);
  posix_spawn_file_actions_t Files;
  posix_spawn_file_actions_init(&Files);
  posix_spawn_file_actions_addopen(&Files, STDIN_FILENO, "/dev/null", O_RDONLY,
                                   0);
  posix_spawn_file_actions_adddup2(&Files, Log, STDOUT_FILENO);
  posix_spawn_file_actions_adddup2(&Files, Log, STDERR_FILENO);
  int Last = STDERR_FILENO;
  if (Options.Channel >= 0) {
    Last = Socket::Inherited;
    posix_spawn_file_actions_adddup2(&Files, Options.Channel, Last);
  }
  posix_spawn_file_actions_addclosefrom_np(&Files, Last + 1);
  if (!Options.Folder.empty())
    posix_spawn_file_actions_addchdir_np(&Files, Options.Folder.c_str());
  posix_spawnattr_t Attributes;
  posix_spawnattr_init(&Attributes);
  posix_spawnattr_setflags(&Attributes, POSIX_SPAWN_SETPGROUP);

  std::array<std::string, 3> Words{"sh", "-c", Command};
  std::array<char *, 4> Arguments{Words[0].data(), Words[1].data(),
                                  Words[2].data(), nullptr};
  std::string Path = "PATH=/usr/bin:/bin";
  pid_t Pid = 0;
  int Error =
      posix_spawn(&Pid, "/bin/sh", &Files, &Attributes, Arguments.data(),
                  Options.Limits ? bareEnvironment(Path).data() : environ);
  posix_spawnattr_destroy(&Attributes);
  posix_spawn_file_actions_destroy(&Files);
  if (Error)
    throw std::system_error(Error, std::system_category(), "cannot start sh");
  return Pid;
}

/// A program such as `timeout` starts a process group of its own.
static void killTree(pid_t Root) {
  kill(Root, SIGSTOP);
  std::error_code Gone;
  for (fs::directory_iterator Thread(fmt::format("/proc/{}/task", Root), Gone);
       Thread != fs::directory_iterator(); Thread.increment(Gone)) {
    std::ifstream Children(Thread->path() / "children");
    for (pid_t Child = 0; Children >> Child;)
      killTree(Child);
  }
  kill(-Root, SIGKILL);
  kill(Root, SIGKILL);
}

/// Leaves it to be reaped, so that its group keeps its number.
static int awaitExit(pid_t Pid) {
  siginfo_t Info = {};
  while (waitid(P_PID, Pid, &Info, WEXITED | WNOWAIT) != 0 && errno == EINTR)
    ;
  return Info.si_status + (Info.si_code == CLD_EXITED ? 0 : 128);
}

Process::Process(const std::string &Command, const ProcessOptions &Options)
    : Log(memfd_create("log", MFD_CLOEXEC)) {
  // Confinement cannot be undone, so a thread of its own takes it on.
  auto Start = [&] {
    Pid =
        std::async(std::launch::async, spawn, Command, Options, Log.fd()).get();
  };
  Killer.emplace(Start, [this] { killTree(Pid); });
  Status = std::async(std::launch::async, awaitExit, Pid);
}

Process::~Process() {
  Killer.reset();
  Status.wait();
  waitpid(Pid, nullptr, 0);
}

std::optional<int> Process::status(int Milliseconds) const {
  if (Status.wait_for(std::chrono::milliseconds(Milliseconds)) !=
      std::future_status::ready)
    return std::nullopt;
  return wait();
}

std::string Process::log(off_t Kept) const {
  off_t Size = lseek(Log.fd(), 0, SEEK_END);
  std::string Text(std::min(Size, Kept), '\0');
  Text.resize(std::max<ssize_t>(pread(Log.fd(), Text.data(), Text.size(),
                                      std::max<off_t>(Size - Kept, 0)),
                                0));
  return Text.substr(0, Text.find_last_not_of('\n') + 1);
}

Ending runToEnd(const std::string &Command, const fs::path &Folder) {
  Process Running(Command, {Folder});
  int Status = Running.wait();
  return {Status, Running.log(INT32_MAX)};
}

} // namespace passblame
