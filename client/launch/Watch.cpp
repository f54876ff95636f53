#include "client/launch/Watch.h"

#include "client/base/Files.h"
#include "client/launch/Attempt.h"
#include "client/launch/PluginChoice.h"
#include "support/PluginSignals.h"
#include "support/process/FileDescriptor.h"
#include "support/process/OwnFolder.h"
#include "support/process/Spawn.h"
#include "support/text/ShellLine.h"
#include "support/text/Views.h"

#include <sys/wait.h>

namespace passblame {

namespace fs = std::filesystem;

/// A replay after the build needs these. A crate can read any variable.
static void noteEnvironment(v1::Step &Step) {
  for (char **Entry = environ; *Entry; ++Entry) {
    std::string Name(before(*Entry, "="));
    bool IsNeeded =
        Step.kind() == v1::Step::KIND_RUSTC
            ? !Step.checks().empty() && Name != "CARGO_MAKEFLAGS"
            : isOneOf(Name, "CPATH C_INCLUDE_PATH CPLUS_INCLUDE_PATH "
                            "OBJC_INCLUDE_PATH SDKROOT CCC_OVERRIDE_OPTIONS "
                            "LD_LIBRARY_PATH SOURCE_DATE_EPOCH");
    if (IsNeeded)
      Step.add_environment(*Entry);
  }
}

/// Returns an empty path, and says why in \p Step, if no plugin can be used.
static fs::path choosePlugin(const Invocation &Command, v1::Step &Step) {
  if (hasOption(Step, {"-frecord-command-line", "-frecord-gcc-switches",
                       "-grecord-command-line", "-grecord-gcc-switches",
                       "-record-command-line", "-dwarf-debug-flags",
                       "-gcodeview", "-fembed-bitcode", "-MJ",
                       "-gen-cdb-fragment-path", "--reproduce"})) {
    Step.set_reason("the command records its own options");
    return {};
  }
  Step.set_reason("there is no plugin for the compiler's LLVM");
  return Step.kind() == v1::Step::KIND_RUSTC ? ""
                                             : findPlugin(Command.RealPath);
}

static Invocation withPlugin(Invocation Command, const v1::Step &Step,
                             const std::string &Plugin) {
  std::vector<std::string> &Words = Command.Arguments;
  if (Step.kind() == v1::Step::KIND_LINK)
    Words.push_back("--load-pass-plugin=" + Plugin);
  else if (isFrontEndCommand(Step))
    Words.push_back("-fpass-plugin=" + Plugin);
  else
    Words.insert(Words.begin() + 1,
                 {"-fpass-plugin=" + Plugin, "-fno-crash-diagnostics"});
  return Command;
}

/// A configuration file can make clang record its options too.
static bool showsPlugin(const Attempt &Run, const v1::Step &Step,
                        const std::string &Plugin) {
  std::string Output;
  if (std::error_code Ignored; Step.kind() == v1::Step::KIND_CLANG &&
                               fs::is_regular_file(Step.output(), Ignored))
    Output = readContent(Step.output()).value_or("");
  return contains(Run.Stderr, Plugin) || contains(Run.Stdout, Plugin) ||
         contains(Output, Plugin);
}

/// Notes in \p Step what the plugin has seen. Returns nothing if the run may
/// differ from one without it in any way.
static std::optional<Attempt> runWithPlugin(const Invocation &Command,
                                            v1::Step &Step,
                                            const std::string &Plugin,
                                            Attempt::Options How) {
  FileDescriptor Channel(makeMemoryFile());
  setenv(SignalVariable, std::to_string(Channel.fd()).c_str(), /*replace=*/1);
  // Huge pages and larger caches in malloc win back about half of what the
  // plugin costs.
  constexpr const char *Tunables = "GLIBC_TUNABLES";
  bool Tunes = !std::getenv(Tunables);
  if (Tunes)
    setenv(Tunables, "glibc.malloc.hugetlb=1:glibc.malloc.tcache_count=1000",
           /*replace=*/1);
  Attempt Run(withPlugin(Command, Step, Plugin), How);
  if (Tunes)
    unsetenv(Tunables);
  unsetenv(SignalVariable);

  std::string Signals = readMemoryFile(Channel.fd());
  auto Count = [&](PluginSignal Signal) {
    return std::ranges::count(Signals, static_cast<char>(Signal));
  };
  if (size_t At = Signals.find(static_cast<char>(PluginSignal::Alarm));
      At != Signals.npos) {
    Step.set_outcome(v1::Step::OUTCOME_ALARM);
    Step.set_broken_module(&Signals[At + 1]);
    return std::nullopt;
  }
  if (Run.hasDied()) {
    // The verifier itself can crash on broken IR.
    if (Count(PluginSignal::Started) > Count(PluginSignal::Verified))
      Step.set_outcome(v1::Step::OUTCOME_DIED);
    Step.set_reason("the compiler failed with the plugin");
    return std::nullopt;
  }

  bool IsVisible = showsPlugin(Run, Step, Plugin);
  if (Count(PluginSignal::Started) == 0)
    Step.set_reason(IsVisible ? "the compiler does not load the plugin"
                              : "the plugin saw no pass");
  else if (Count(PluginSignal::Started) == Count(PluginSignal::Verified))
    Step.set_coverage(v1::COVERAGE_OPTIMIZER);
  if (!Run.WasInterrupted && (IsVisible || Count(PluginSignal::Printed)))
    return std::nullopt;
  return Run;
}

static v1::Step::Outcome outcomeOf(const Attempt &Run) {
  if (Run.succeeded())
    return v1::Step::OUTCOME_SUCCEEDED;
  if (Run.WasInterrupted)
    return v1::Step::OUTCOME_INTERRUPTED;
  return Run.hasDied() ? v1::Step::OUTCOME_DIED : v1::Step::OUTCOME_FAILED;
}

/// Has the full engine look at the step now, as the build may soon remove its
/// files. If that fails, it is tried again when the sweep is made.
static void confirm(const v1::Step &Step, const Journal &Notes,
                    const v1::LaunchSettings &Settings) {
  // The engine's runs of rustc do not have the pipes of cargo's job server.
  unsetenv("CARGO_MAKEFLAGS");
  SpawnOptions Helper{.Program = ownFolder() / "passblame",
                      .Arguments = {"passblame", "confirm-step",
                                    Notes.fileOf(Step), "--retry=0"},
                      .Folder = Settings.folder(),
                      .StandsIn = true};
  Helper.Arguments.insert(Helper.Arguments.end(), Settings.options().begin(),
                          Settings.options().end());
  if (std::optional<pid_t> Pid = spawn(Helper))
    waitpid(*Pid, nullptr, 0);
}

/// This also removes the step that ccache has noted for the same file.
static void makeStay(v1::Step &Step, const Journal &Notes) {
  Notes.remove(Step);
  Step.set_stays(true);
}

/// lld runs no pass on a module that it finds in its ThinLTO cache.
static bool hasFilledCache(const v1::Step &Link) {
  if (Link.kind() != v1::Step::KIND_LINK)
    return false;
  std::string Cache;
  for (const std::string &Word : Link.words())
    if (Word.starts_with('-') && contains(Word, "cache-dir="))
      Cache = after(Word, "cache-dir=");
  std::error_code Missing;
  return std::ranges::any_of(
      fs::directory_iterator(Cache, Missing), [](const fs::path &File) {
        return File.filename().native().starts_with("llvmcache-");
      });
}

void watchStep(const Invocation &Command, v1::Step Step, const Journal &Notes,
               const v1::LaunchSettings &Settings) {
  *Step.mutable_checks() = Settings.checks();
  noteEnvironment(Step);
  // Outside `passblame build`, steps would pile up for as long as no report is
  // made.
  if (!Settings.folder().empty())
    makeStay(Step, Notes);
  Notes.note(Step);
  bool MayReuseModules = hasFilledCache(Step);

  // cargo starts on other crates as soon as rustc says that it may.
  Attempt::Options How{.HoldsOutput = Step.kind() != v1::Step::KIND_RUSTC,
                       .CpuSeconds = Settings.timeout_seconds()};
  auto Start = std::chrono::steady_clock::now();
  Step.set_coverage(v1::COVERAGE_FAILURES);
  std::optional<Attempt> Run;
  if (fs::path Plugin = choosePlugin(Command, Step); !Plugin.empty())
    Run = runWithPlugin(Command, Step, Plugin, How);
  if (!Run)
    Run.emplace(Command, How);
  Run->show();

  if (!Step.outcome())
    Step.set_outcome(outcomeOf(*Run));
  if (Step.coverage() == v1::COVERAGE_OPTIMIZER)
    Step.clear_reason();
  if (MayReuseModules) {
    Step.set_coverage(v1::COVERAGE_FAILURES);
    Step.set_reason("its ThinLTO cache may have let it skip some passes");
  }
  Step.set_seconds(
      std::chrono::duration<double>(std::chrono::steady_clock::now() - Start)
          .count());
  bool IsSuspect = Step.outcome() == v1::Step::OUTCOME_ALARM ||
                   Step.outcome() == v1::Step::OUTCOME_DIED;
  if (IsSuspect && !Step.stays())
    makeStay(Step, Notes);
  if (Step.kind() == v1::Step::KIND_LINK && !IsSuspect &&
      Step.coverage() != v1::COVERAGE_OPTIMIZER && !isLto(Step))
    Notes.remove(Step);
  else
    Notes.note(Step);
  if (IsSuspect && !Run->WasInterrupted)
    confirm(Step, Notes, Settings);
  Run->exit();
}

} // namespace passblame
