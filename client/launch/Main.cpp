// passblame-launch COMPILER ARGS...
//
// It starts once for each file of a build, so it links neither gRPC nor SQLite.

#include "client/launch/Interception.h"
#include "client/launch/Variants.h"
#include "client/launch/Watch.h"
#include "support/ExitCode.h"
#include "support/process/Spawn.h"
#include "support/text/EnumNames.h"
#include "support/text/Views.h"

#include <cstring>
#include <fmt/format.h>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

static constexpr const char *Usage = R"(usage: passblame-launch COMPILER ARGS...

Runs clang, ld.lld or rustc unchanged, and checks it as it runs. Use it as
CMAKE_<LANG>_COMPILER_LAUNCHER, in CC, as RUSTC_WRAPPER or as CCACHE_PREFIX.
`passblame findings` lists what it finds, and `passblame report build` reports
all the compilations that it saw as one sweep.

  PASSBLAME_NAME     the name of that sweep (default: build)
  PASSBLAME_CHECKS   extra checks, which `passblame report` then runs
  PASSBLAME_TIMEOUT  seconds of CPU time after which a compiler counts as hung
  PASSBLAME_SERVER   the daemon that gets the results
)";

static std::string variable(const char *Name, const char *Default = "") {
  const char *Value = std::getenv(Name);
  return Value && *Value ? Value : Default;
}

/// As a shell would. If there is none, starting the result fails.
static fs::path findOnPath(const std::string &Name) {
  if (contains(Name, "/"))
    return Name;
  std::string Folders = variable("PATH");
  std::error_code Ignored;
  for (fs::path Folder : split(Folders, ":"))
    if (fs::is_regular_file(Folder / Name, Ignored) &&
        access((Folder / Name).c_str(), X_OK) == 0)
      return Folder / Name;
  return Name;
}

static Invocation readInvocation(Words Arguments) {
  fs::path Path;
  if (Arguments.size() > 2 && Arguments[0] == InterceptedOption) {
    Path = Arguments[2].starts_with('/') ? Arguments[2] : "./" + Arguments[2];
    Arguments.erase(Arguments.begin() + 2);
    Arguments.erase(Arguments.begin());
  } else {
    Path = findOnPath(Arguments[0]);
  }
  std::error_code Missing;
  fs::path RealPath = fs::canonical(Path, Missing);
  return {Path, RealPath, std::move(Arguments),
          identifyProgram(Path, RealPath)};
}

[[noreturn]] static void passOn(const Invocation &Command) {
  setenv(PassedVariable,
         fmt::format("{} {}", getpid(), Command.RealPath.string()).c_str(),
         /*replace=*/1);
  replaceProcess(Command.Path, Command.Arguments);
  int Error = errno;
  fmt::print(stderr, "passblame-launch: cannot run {}: {}\n",
             Command.Arguments[0], std::strerror(Error));
  _exit(Error == ENOENT ? 127 : 126);
}

/// Outside `passblame build`.
static v1::LaunchSettings settingsFromEnvironment() {
  v1::LaunchSettings Settings;
  // A check that is misspelt must not fail the build, so `report` refuses it.
  std::string Checks = variable("PASSBLAME_CHECKS");
  for (std::string_view Name : split(Checks, ","))
    Settings.add_checks(named<v1::Check>(std::string(Name)));
  Settings.set_timeout_seconds(
      std::strtod(variable("PASSBLAME_TIMEOUT").c_str(), nullptr));
  if (Settings.timeout_seconds() > 0)
    Settings.add_options(
        fmt::format("--timeout={}", Settings.timeout_seconds()));
  return Settings;
}

[[noreturn]] static void launchInBisection(const Invocation &Command,
                                           const std::optional<v1::Step> &Step,
                                           const Journal &Notes) {
  // Its cache must never get a variant. ccache is turned off as a whole.
  if (Command.Is == Program::Distributor) {
    const Words &All = Command.Arguments;
    if (Step && programAt(All[0]) == Program::Distributor)
      replaceProcess(All[1], {All.begin() + 1, All.end()});
    stopIntercepting();
  }
  if (!Step || Step->outcome())
    passOn(Command);
  stopIntercepting();
  std::error_code Ignored;
  if (Step->kind() == v1::Step::KIND_RUSTC ||
      fs::is_other(Step->output(), Ignored) ||
      (Step->kind() == v1::Step::KIND_LINK && !isLto(*Step)))
    passOn(Command);
  makeVariant(Command, *Step, Notes);
}

[[noreturn]] static void launch(const Invocation &Command) {
  std::string OfBuild = variable(JournalVariable);
  absl::StatusOr<fs::path> Folder =
      OfBuild.empty() ? Journal::waiting(variable("PASSBLAME_NAME", "build"))
                      : fs::path(OfBuild);
  // A server that the build has started can outlive it.
  if (!Folder.ok() ||
      (!OfBuild.empty() && access(OfBuild.c_str(), F_OK) != 0)) {
    stopIntercepting();
    passOn(Command);
  }

  Journal Notes(*Folder);
  v1::LaunchSettings Settings =
      OfBuild.empty() ? settingsFromEnvironment()
                      : Notes.settings().value_or(v1::LaunchSettings());
  std::optional<v1::Step> Step = readStep(Command);
  // The command may start compilers and linkers in turn.
  startIntercepting(*Folder);
  if (!Step && Command.Is == Program::Clang) {
    bool Links = std::ranges::none_of(Command.Arguments, [](const auto &Word) {
      return isAnyOf(Word, {"-c", "-S"});
    });
    setenv(ProductVariable, Links ? outputOf(Command).c_str() : "",
           /*replace=*/1);
  }
  if (Settings.bisects())
    launchInBisection(Command, Step, Notes);
  if (Step && Step->outcome())
    Notes.note(*Step);
  if (!Step || Step->outcome())
    passOn(Command);
  stopIntercepting();
  watchStep(Command, *Step, Notes, Settings);
}

} // namespace passblame

int main(int Count, char **Arguments) try {
  using namespace passblame;
  std::string_view First = Count > 1 ? Arguments[1] : "";
  if (isAnyOf(First, {"-h", "--help"}))
    return std::fputs(Usage, stdout) < 0;
  if (First == "--version")
    return std::puts("passblame-launch " PASSBLAME_VERSION) < 0;
  if (First.empty() || (First.starts_with('-') && First != InterceptedOption)) {
    std::fputs(Usage, stderr);
    return ExitUsage;
  }
  launch(readInvocation({Arguments + 1, Arguments + Count}));
} catch (const std::exception &Failure) {
  std::fprintf(stderr, "passblame-launch: %s\n", Failure.what());
  return 1;
}
