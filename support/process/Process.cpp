#include "support/process/Process.h"

#include "support/process/Spawn.h"

#include <csignal>
#include <fmt/format.h>
#include <fstream>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

static pid_t startShell(const std::string &Command,
                        const ProcessOptions &Options, int Log) {
  SpawnOptions Shell{.Program = "/bin/sh",
                     .Arguments = {"sh", "-c", Command},
                     .Folder = Options.Folder,
                     .Stdout = Log,
                     .Stderr = Log,
                     .Channel = Options.Channel};
  if (Options.Limits) {
    confineThread(*Options.Limits, Options.Folder);
    Shell.Environment = minimalEnvironment("PATH=/usr/bin:/bin");
  }
  if (std::optional<pid_t> Pid = spawn(Shell))
    return *Pid;
  throw std::system_error(errno, std::system_category(), "cannot start sh");
}

/// Killing the process group is not enough, because a program such as `timeout`
/// starts a group of its own.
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

/// Does not reap the process, so that no other process group gets its number.
static int awaitExit(pid_t Pid) {
  siginfo_t Info = {};
  while (waitid(P_PID, Pid, &Info, WEXITED | WNOWAIT) != 0 && errno == EINTR)
    ;
  return Info.si_status + (Info.si_code == CLD_EXITED ? 0 : 128);
}

Process::Process(const std::string &Command, const ProcessOptions &Options)
    : Log(memfd_create("log", MFD_CLOEXEC)) {
  // Confinement cannot be undone, so a temporary thread starts the shell.
  auto Start = [&] {
    Pid = std::async(std::launch::async, startShell, Command, Options, Log.fd())
              .get();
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

std::string Process::log(off_t MaxBytes) const {
  off_t Size = lseek(Log.fd(), 0, SEEK_END);
  off_t Start = std::max<off_t>(Size - MaxBytes, 0);
  std::string Text(std::min(Size, MaxBytes), '\0');
  ssize_t Read = pread(Log.fd(), Text.data(), Text.size(), Start);
  Text.resize(std::max<ssize_t>(Read, 0));
  return Text.substr(0, Text.find_last_not_of('\n') + 1);
}

ProcessResult runToEnd(const std::string &Command, const fs::path &Folder) {
  Process Running(Command, {Folder});
  int Status = Running.wait();
  return {Status, Running.log(INT32_MAX)};
}

} // namespace passblame
