// passblame-intercept.so, which the programs of a build get in LD_PRELOAD. It
// acts inside each compiler, and replaces it with passblame-launch before its
// main function starts. So it does not matter how the build starts programs, or
// whether the build tool itself is linked statically.
//
// LD_AUDIT would act earlier, but leaves no room for the thread-local storage
// of large libraries such as rustc's.

#include "client/launch/Programs.h"

#include <alloca.h>
#include <array>
#include <climits>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <sys/auxv.h>
#include <unistd.h>

namespace passblame {

static bool wasPassedOn(const char *Path) {
  const char *Passed = std::getenv(PassedVariable);
  char *Rest = nullptr;
  return Passed && std::strtol(Passed, &Rest, 10) == getpid() && *Rest == ' ' &&
         std::strcmp(Rest + 1, Path) == 0;
}

[[gnu::constructor]] static void intercept(int Count, char **Arguments,
                                           char **Environment) {
  std::array<char, PATH_MAX> Path{};
  const char *Launcher = std::getenv(LauncherVariable);
  if (!Launcher || Count < 1 ||
      readlink("/proc/self/exe", Path.data(), Path.size() - 1) < 0 ||
      programAt(Path.data()) == Program::Other || wasPassedOn(Path.data()))
    return;

  // clang finds its files by the path that it was started with.
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  const auto *Started = reinterpret_cast<const char *>(getauxval(AT_EXECFN));
  auto **New = static_cast<const char **>(alloca((Count + 4) * sizeof(char *)));
  New[0] = Launcher;
  New[1] = InterceptedOption;
  New[2] = Arguments[0];
  New[3] = Started;
  for (int I = 1; I <= Count; ++I)
    New[I + 3] = Arguments[I];
  execve(Launcher, const_cast<char **>(New), Environment);
}

} // namespace passblame

/// A shared ASan refuses to start after another library, which might replace
/// malloc. This one replaces nothing else.
// NOLINTNEXTLINE(bugprone-reserved-identifier, readability-identifier-naming)
extern "C" const char *__asan_default_options() {
  return "verify_asan_link_order=0";
}
