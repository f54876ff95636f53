// passblame-intercept.so, which the programs of a build get in LD_PRELOAD. It
// has passblame-launch start in the place of each compiler.
//
// LD_AUDIT would act earlier, but leaves no room for the thread-local storage
// of large libraries such as rustc's.

#include "client/launch/Programs.h"

#include <alloca.h>
#include <array>
#include <climits>
#include <cstdlib>
#include <cstring>
#include <dlfcn.h>
#include <spawn.h>
#include <sys/auxv.h>
#include <sys/syscall.h>
#include <unistd.h>

namespace passblame {

using Strings = char *const *;

static const char *findLauncher(Strings Environment) {
  size_t Size = std::strlen(LauncherVariable);
  for (; Environment && *Environment; ++Environment)
    if (std::strncmp(*Environment, LauncherVariable, Size) == 0 &&
        (*Environment)[Size] == '=')
      return *Environment + Size + 1;
  return nullptr;
}

/// Calls \p Start with the launcher and its arguments for the program \p Path.
/// This may run after vfork, so it allocates only on the stack.
static int startLauncher(const char *Launcher, const char *Path,
                         Strings Arguments, const auto &Start) {
  int Count = 0;
  while (Arguments[Count])
    ++Count;
  auto **New = static_cast<const char **>(alloca((Count + 4) * sizeof(char *)));
  New[0] = Launcher;
  New[1] = InterceptedOption;
  New[2] = Arguments[0];
  New[3] = Path;
  for (int I = 1; I <= Count; ++I)
    New[I + 3] = Arguments[I];
  return Start(Launcher, const_cast<char **>(New));
}

/// Calls \p Start for \p Path, or for the launcher if that is named like a
/// compiler.
static int redirect(const char *Path, Strings Arguments, Strings Environment,
                    const auto &Start) {
  const char *Launcher = findLauncher(Environment);
  if (!Launcher || !Arguments || !Arguments[0] ||
      programAt(Path) == Program::Other || access(Path, X_OK) != 0)
    return Start(Path, Arguments);
  return startLauncher(Launcher, Path, Arguments, Start);
}

static bool wasPassedOn(const char *Path) {
  const char *Passed = std::getenv(PassedVariable);
  char *Rest = nullptr;
  return Passed && std::strtol(Passed, &Rest, 10) == getpid() && *Rest == ' ' &&
         std::strcmp(Rest + 1, Path) == 0;
}

static int (*NextExecve)(const char *, Strings, Strings);

static int realExecve(const char *Path, Strings Arguments,
                      Strings Environment) {
  // Another library's constructor may run before ours.
  return NextExecve ? NextExecve(Path, Arguments, Environment)
                    : static_cast<int>(
                          syscall(SYS_execve, Path, Arguments, Environment));
}

/// A compiler may be started under another name, such as cc, by another call,
/// or by a program that is linked statically. It is then replaced from within,
/// which is slower, as it has been loaded by then.
[[gnu::constructor]] static void
interceptThisProgram(int Count, char **Arguments, char **Environment) {
  NextExecve =
      reinterpret_cast<decltype(NextExecve)>(dlsym(RTLD_NEXT, "execve"));
  std::array<char, PATH_MAX> Path{};
  const char *Launcher = findLauncher(Environment);
  if (!Launcher || Count < 1 ||
      readlink("/proc/self/exe", Path.data(), Path.size() - 1) < 0 ||
      programAt(Path.data()) == Program::Other || wasPassedOn(Path.data()))
    return;
  // clang finds its files by the path that it was started with.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto *Started = reinterpret_cast<const char *>(getauxval(AT_EXECFN));
  startLauncher(Launcher, Started, Arguments,
                [&](const char *File, Strings Words) {
                  return realExecve(File, Words, Environment);
                });
}

} // namespace passblame

using passblame::Strings;

// NOLINTBEGIN(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" int execve(const char *Path, Strings Arguments,
                      Strings Environment) noexcept {
  return passblame::redirect(
      Path, Arguments, Environment, [&](const char *File, Strings Words) {
        return passblame::realExecve(File, Words, Environment);
      });
}

extern "C" int posix_spawn(pid_t *Pid, const char *Path,
                           const posix_spawn_file_actions_t *Actions,
                           const posix_spawnattr_t *Attributes,
                           Strings Arguments, Strings Environment) {
  auto *Next =
      reinterpret_cast<decltype(&posix_spawn)>(dlsym(RTLD_NEXT, "posix_spawn"));
  return passblame::redirect(
      Path, Arguments, Environment, [&](const char *File, Strings Words) {
        return Next(Pid, File, Actions, Attributes, Words, Environment);
      });
}

/// A shared ASan refuses to start after another library, which might replace
/// malloc. This one does not.
extern "C" const char *__asan_default_options() {
  return "verify_asan_link_order=0";
}
// NOLINTEND(bugprone-reserved-identifier, readability-identifier-naming)
