#include "support/process/Spawn.h"

#include "support/process/Socket.h"

#include <array>
#include <cerrno>
#include <csignal>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <system_error>

namespace passblame {

/// Returns the form of argv and envp. It points into \p Strings.
static std::vector<char *> toPointers(const std::vector<std::string> &Strings) {
  std::vector<char *> Pointers;
  Pointers.reserve(Strings.size() + 1);
  for (const std::string &String : Strings)
    Pointers.push_back(const_cast<char *>(String.c_str()));
  Pointers.push_back(nullptr);
  return Pointers;
}

static void addFileActions(posix_spawn_file_actions_t &Actions,
                           const SpawnOptions &Options) {
  // The index is the descriptor's number in the child.
  const std::array Sources{Options.Stdin, Options.Stdout, Options.Stderr,
                           Options.Channel};
  for (int Fd = 0; Fd <= Socket::Inherited; ++Fd)
    if (Sources[Fd] >= 0)
      posix_spawn_file_actions_adddup2(&Actions, Sources[Fd], Fd);
  for (int Fd = 0; Fd <= STDERR_FILENO; ++Fd)
    if (Sources[Fd] == SpawnOptions::DevNull)
      posix_spawn_file_actions_addopen(&Actions, Fd, "/dev/null",
                                       Fd == STDIN_FILENO ? O_RDONLY : O_WRONLY,
                                       0);
  int LastKept = Options.Channel >= 0 ? Socket::Inherited : STDERR_FILENO;
  if (!Options.StandsIn)
    posix_spawn_file_actions_addclosefrom_np(&Actions, LastKept + 1);
  if (!Options.Folder.empty())
    posix_spawn_file_actions_addchdir_np(&Actions, Options.Folder.c_str());
}

static void setAttributes(posix_spawnattr_t &Attributes,
                          const SpawnOptions &Options) {
  short Flags = Options.StandsIn ? 0 : POSIX_SPAWN_SETPGROUP;
  if (Options.ResetsSignals) {
    sigset_t Signals;
    sigemptyset(&Signals);
    posix_spawnattr_setsigmask(&Attributes, &Signals);
    sigfillset(&Signals);
    posix_spawnattr_setsigdefault(&Attributes, &Signals);
    Flags |= POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF;
  }
  posix_spawnattr_setflags(&Attributes, Flags);
}

std::optional<pid_t> spawn(const SpawnOptions &Options) {
  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  addFileActions(Actions, Options);
  posix_spawnattr_t Attributes;
  posix_spawnattr_init(&Attributes);
  setAttributes(Attributes, Options);

  pid_t Pid = 0;
  int Error = posix_spawn(
      &Pid, Options.Program.c_str(), &Actions, &Attributes,
      toPointers(Options.Arguments).data(),
      Options.Environment ? toPointers(*Options.Environment).data() : environ);
  posix_spawnattr_destroy(&Attributes);
  posix_spawn_file_actions_destroy(&Actions);
  errno = Error;
  return Error ? std::nullopt : std::optional(Pid);
}

[[noreturn]] static void becomeProgram(const SpawnOptions &Options,
                                       const std::function<void()> &Prepare,
                                       int Report) {
  int Error = 0;
  try {
    setpgid(0, 0);
    dup2(Options.Stdin, STDIN_FILENO);
    dup2(Options.Stdout, STDOUT_FILENO);
    dup2(Options.Stderr, STDERR_FILENO);
    close_range(STDERR_FILENO + 1, ~0U, CLOSE_RANGE_CLOEXEC);
    if (chdir(Options.Folder.c_str()) == 0) {
      Prepare();
      execve(Options.Program.c_str(), toPointers(Options.Arguments).data(),
             Options.Environment ? toPointers(*Options.Environment).data()
                                 : environ);
    }
    Error = errno;
  } catch (const std::system_error &Failure) {
    Error = Failure.code().value();
  }
  std::ignore = write(Report, &Error, sizeof Error);
  _exit(127);
}

pid_t spawnPrepared(const SpawnOptions &Options,
                    const std::function<void()> &Prepare) {
  auto [Mine, Theirs] = Socket::pair();
  pid_t Pid = Mine.isOpen() ? fork() : -1;
  if (Pid == 0)
    becomeProgram(Options, Prepare, Theirs.fd());
  int Error = errno;
  Theirs = Socket();
  // The socket closes without a word as the program starts.
  if (Pid > 0 && read(Mine.fd(), &Error, sizeof Error) <= 0)
    return Pid;
  if (Pid > 0)
    waitpid(Pid, nullptr, 0);
  throw std::system_error(Error, std::system_category(),
                          "cannot start " + Options.Program);
}

void replaceProcess(const std::string &Program,
                    const std::vector<std::string> &Arguments) {
  execvp(Program.c_str(), toPointers(Arguments).data());
}

std::vector<std::string> minimalEnvironment(const std::string &Variable) {
  std::vector<std::string> Kept{Variable};
  if (const char *Path = std::getenv("LD_LIBRARY_PATH"))
    Kept.push_back(std::string("LD_LIBRARY_PATH=") + Path);
  return Kept;
}

} // namespace passblame
