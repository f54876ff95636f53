#include "client/inputs/command/WorkerChoice.h"

#include "client/base/Memo.h"
#include "support/process/Process.h"
#include "support/text/Phrases.h"

#include <absl/strings/str_split.h>
#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>

namespace passblame {

namespace fs = std::filesystem;

namespace {

/// What a program says about itself, and what it loads.
struct InstalledTool {
  /// The real program, behind any links and wrapper scripts.
  fs::path Path;
  std::string Version;
  /// The libLLVM files that it loads. Empty if LLVM is linked statically.
  std::vector<std::string> Libraries;
};

} // namespace

static std::string majorOf(const std::string &Version) {
  return Version.substr(0, Version.find('.'));
}

static absl::StatusOr<InstalledTool> inspect(const std::string &Path,
                                             const Launch &Launcher) {
  // The dynamic loader knows best which LLVM it gives the program.
  ProcessResult Answer = runToEnd(
      Launcher.shell(fmt::format(
          "ulimit -t 20; LD_DEBUG=libs exec {} --version", shellQuote(Path))),
      Launcher.Folder);
  InstalledTool Found{Launcher.Folder / Path};
  for (absl::string_view Text : absl::StrSplit(Answer.Log, '\n')) {
    static const RE2 Library(R"(calling init: (.*/libLLVM[^/]*)$)"),
        Start(R"(initialize program: (.*/(?:opt|llc|clang)[^/]*)$)"),
        Version(R"((?:LLVM|clang) version (\d[\w.]*))");
    std::string Line(Text), Match;
    if (RE2::PartialMatch(Line, Library, &Match))
      Found.Libraries.push_back(Launcher.Folder / Match);
    else if (RE2::PartialMatch(Line, Start, &Match))
      Found.Path = Launcher.Folder / Match;
    else if (Found.Version.empty())
      RE2::PartialMatch(Line, Version, &Found.Version);
  }
  if (Found.Version.empty())
    return absl::FailedPreconditionError(fmt::format(
        "`{} --version` names no LLVM, and exits with {}; to check the command "
        "with a worker's LLVM instead, name that with --llvm",
        Path, Answer.Status));
  std::error_code Ignored;
  Found.Path = fs::weakly_canonical(Found.Path, Ignored);
  return Found;
}

static bool isSameFile(const fs::path &A, const fs::path &B) {
  std::error_code Missing;
  return fs::equivalent(A, B, Missing);
}

/// A statically linked worker keeps its old LLVM when that LLVM is rebuilt.
static bool isStale(const v1::Toolchain &Worker) {
  if (Worker.files_size() > 1)
    return false;
  std::error_code Ignored;
  auto Linked = fs::last_write_time(Worker.files(0), Ignored);
  return std::ranges::any_of(
      fs::directory_iterator(fs::path(Worker.bin_dir()) / "../lib", Ignored),
      [&](const fs::directory_entry &File) {
        return File.path().filename().string().starts_with("libLLVM") &&
               File.last_write_time(Ignored) > Linked;
      });
}

static bool isSameBuild(const InstalledTool &Tool,
                        const v1::Toolchain &Worker) {
  if (!Tool.Libraries.empty() && Worker.files_size() > 1)
    return std::ranges::any_of(Worker.files(), [&](const std::string &File) {
      return isSameFile(File, Tool.Libraries[0]);
    });
  return isSameFile(Tool.Path.parent_path(), Worker.bin_dir());
}

static std::string describeRemedies(const InstalledTool &Tool,
                                    const v1::ToolchainList &All) {
  std::string Major = majorOf(Tool.Version), Build;
  fs::path Prefix = Tool.Path.parent_path().parent_path();
  std::error_code Ignored;
  if (std::strtol(Major.c_str(), nullptr, 10) < OldestLlvm ||
      Prefix == "/usr/lib/llvm-" + Major)
    Build = howToGetWorker(Major);
  else if (fs::exists(Prefix / "bin/llvm-config", Ignored))
    Build = "passblame's CMake option " +
            shellQuote("-DPASSBLAME_CUSTOM_LLVM=own=" + Prefix.string()) +
            " builds one";
  else
    Build = "one can be built only against an LLVM that has its llvm-config "
            "and headers";

  std::vector<std::string> Others;
  for (const v1::Toolchain &Each : All.toolchains())
    if (Each.error().empty())
      Others.push_back(
          fmt::format("--llvm {} ({})", Each.name(), Each.version()));
  if (Others.empty())
    return Build;
  return Build + "; to check the command with another LLVM, give " +
         join(Others, " or ");
}

static absl::StatusOr<std::string> matchAmong(const v1::ToolchainList &All,
                                              const InstalledTool &Tool,
                                              const Connection &Service) {
  std::string Chosen, Stale;
  bool HasOtherBuild = false;
  for (const v1::Toolchain &Each : All.toolchains()) {
    if (Each.version().substr(0, Each.version().find('-')) != Tool.Version)
      continue;
    // A loopback address can also be a tunnel, or a container's port.
    std::error_code Ignored;
    bool IsHere = Service.isLocal() && !Each.files().empty() &&
                  fs::exists(Each.files(0), Ignored);
    if (IsHere && !isSameBuild(Tool, Each))
      HasOtherBuild = true;
    else if (IsHere && isStale(Each))
      Stale = Each.name();
    else if (Chosen.empty() || Each.name() == majorOf(Tool.Version))
      Chosen = Each.name();
  }
  if (!Chosen.empty())
    return Chosen;
  if (!Stale.empty())
    return absl::FailedPreconditionError(fmt::format(
        "the LLVM of {} has been rebuilt since its worker was; build the "
        "target passblame-worker-{} again",
        Tool.Path.string(), Stale));
  return absl::FailedPreconditionError(fmt::format(
      "{} is of LLVM {}, and no worker has that {}; {}", Tool.Path.string(),
      Tool.Version, HasOtherBuild ? "build of it" : "version",
      describeRemedies(Tool, All)));
}

static absl::StatusOr<std::string> match(const InstalledTool &Tool,
                                         Connection &Service) {
  // Listing the workers starts them all, and one of the others may hang.
  if (auto Likely = Service.findToolchain(majorOf(Tool.Version)); Likely.ok()) {
    v1::ToolchainList One;
    *One.add_toolchains() = *Likely;
    if (auto Name = matchAmong(One, Tool, Service); Name.ok())
      return Name;
  }
  ASSIGN_OR_RETURN(v1::ToolchainList All, Service.listToolchains());
  return matchAmong(All, Tool, Service);
}

/// A worker's name need not be its version.
static absl::StatusOr<std::string> workerOfVersion(const std::string &Major,
                                                   Connection &Service) {
  if (Major.empty())
    return Major;
  if (auto Likely = Service.findToolchain(Major);
      Likely.ok() && majorOf(Likely->version()) == Major)
    return Major;
  ASSIGN_OR_RETURN(v1::ToolchainList All, Service.listToolchains());
  std::vector<std::string> Names;
  for (const v1::Toolchain &Each : All.toolchains())
    if (majorOf(Each.version()) == Major)
      Names.push_back(Each.name());
  if (Names.empty())
    return Major;
  if (Names.size() > 1)
    return absl::InvalidArgumentError(
        fmt::format("several workers have LLVM {}; give --llvm {}", Major,
                    join(Names, " or --llvm ")));
  return Names[0];
}

absl::StatusOr<std::string> workerFor(const std::string &Program,
                                      const Launch &Launcher,
                                      const std::string &Major,
                                      Connection &Service) {
  static Memo Choices;
  std::string Find = Launcher.shell("command -v -- " + shellQuote(Program));
  std::string Where = Program.starts_with('/') ? "" : Launcher.Folder.string();
  return Choices.get(Where + "\n" + Find, [&]() -> Memo::Answer {
    ProcessResult Found = runToEnd(Find, Launcher.Folder);
    if (Found.Status != 0 && Program.find('/') == std::string::npos)
      return workerOfVersion(Major, Service);
    if (Found.Status != 0)
      return absl::FailedPreconditionError(
          "there is no program " + Program +
          "; to check the command with a worker's LLVM, name that with --llvm");
    ASSIGN_OR_RETURN(InstalledTool Tool, inspect(Found.Log, Launcher));
    return match(Tool, Service);
  });
}

} // namespace passblame
