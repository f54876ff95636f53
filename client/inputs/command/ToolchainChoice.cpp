#include "client/inputs/command/ToolchainChoice.h"

#include "client/base/Memo.h"
#include "support/process/InstalledTool.h"
#include "support/process/Process.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <algorithm>
#include <fmt/format.h>
#include <set>

namespace passblame {

namespace fs = std::filesystem;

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

static bool hasLlvmOf(const InstalledTool &Tool, const v1::Toolchain &Worker,
                      const Connection &Service) {
  if (Worker.engine() == v1::ENGINE_STOCK ||
      before(Worker.version(), "-") != Tool.Version)
    return false;
  // A fork may have the same version, so only the build tells.
  std::string Library = Tool.llvmLibrary();
  if (!Library.empty() && contains(Worker.build_id(), "+" + buildIdOf(Library)))
    return true;

  // A loopback address can also be a tunnel, or a container's port.
  std::error_code Ignored;
  if (!Service.isLocal() || Worker.files().empty() ||
      !fs::exists(Worker.files(0), Ignored))
    return false;
  if (Library.empty() || Worker.files_size() == 1)
    return isSameFile(Tool.Path.parent_path(), Worker.bin_dir()) &&
           !isStale(Worker);
  return std::ranges::any_of(Worker.files(), [&](const std::string &File) {
    return isSameFile(File, Library);
  });
}

/// Empty if no worker has the LLVM of \p Tool.
static absl::StatusOr<std::string> findWorker(const InstalledTool &Tool,
                                              Connection &Service) {
  // Listing the workers starts them all, and one of the others may hang.
  if (auto Likely = Service.findToolchain(majorOf(Tool.Version));
      Likely.ok() && hasLlvmOf(Tool, *Likely, Service))
    return Likely->name();
  ASSIGN_OR_RETURN(v1::ToolchainList All, Service.listToolchains());
  for (const v1::Toolchain &Each : All.toolchains())
    if (hasLlvmOf(Tool, Each, Service))
      return Each.name();
  return "";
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

std::string findProgram(const std::string &Program, const Launch &Launcher) {
  ProcessResult Found = runToEnd(
      Launcher.shell("command -v -- " + shellQuote(Program)), Launcher.Folder);
  return Found.Status == 0
             ? fs::absolute(Launcher.Folder / Found.Log).lexically_normal()
             : "";
}

absl::StatusOr<v1::Toolchain> stockToolchainFor(const fs::path &Path,
                                                const Launch &Launcher,
                                                Connection &Service) {
  ASSIGN_OR_RETURN(v1::Toolchain Own,
                   Service.addOwnCompiler(Path, Launcher.Environment));
  v1::Request Request;
  Request.set_llvm(Own.name());
  if (!Service.runsHere(Request) || !Launcher.Environment.empty())
    return Own;
  ASSIGN_OR_RETURN(v1::ToolchainList Listed, Service.listToolchains());
  for (const v1::Toolchain &Each : Listed.toolchains())
    if (Each.build_id() == Own.build_id())
      return Each;
  return Own;
}

/// A wrapper of opt or llc may add options, which a worker would never see.
/// Around clang it does no harm, as the driver says what it has been given.
static bool mayHideOptions(const std::string &Program,
                           const InstalledTool &Tool) {
  return !isSameFile(Program, Tool.Path) &&
         contains(Tool.Answer, "LLVM version");
}

/// \p Path is \p Program, or the folder that has it.
static absl::StatusOr<std::string> choose(const fs::path &Path,
                                          const std::string &Program,
                                          const Launch &Launcher,
                                          Connection &Service) {
  InstalledTool Tool = inspectTool(
      Program, Launcher.shell(versionQuestion({Program, "--version"})),
      Launcher.Folder);
  if (Tool.Version.empty())
    return absl::FailedPreconditionError(fmt::format(
        "`{} --version` names no LLVM, and exits with {}; to check the command "
        "with another LLVM instead, name that with --llvm",
        Program, Tool.Status));
  if (!mayHideOptions(Program, Tool)) {
    ASSIGN_OR_RETURN(std::string Worker, findWorker(Tool, Service));
    if (!Worker.empty())
      return Worker;
  }
  ASSIGN_OR_RETURN(v1::Toolchain Stock,
                   stockToolchainFor(Path, Launcher, Service));
  return Stock.name();
}

absl::StatusOr<std::string> toolchainFor(const std::string &Program,
                                         const Launch &Launcher,
                                         const std::string &Major,
                                         Connection &Service) {
  static Memo Choices;
  std::string Where = Program.starts_with('/') ? "" : Launcher.Folder.string();
  return Choices.get(
      Where + "\n" + Launcher.shell(Program), [&]() -> Memo::Answer {
        std::string Path = findProgram(Program, Launcher);
        if (!Path.empty())
          return choose(Path, Path, Launcher, Service);
        if (!contains(Program, "/"))
          return workerOfVersion(Major, Service);
        return absl::FailedPreconditionError(
            "there is no program " + Program +
            "; to check the command with another LLVM, name that with --llvm");
      });
}

absl::StatusOr<std::string> resolveLlvm(const std::string &Value,
                                        Connection &Service) {
  // A folder can have the name of a toolchain by chance.
  std::error_code Ignored;
  if (!contains(Value, "/") && !Value.starts_with('.') &&
      (!fs::is_directory(Value, Ignored) || Service.findToolchain(Value).ok()))
    return Value;
  fs::path Path = (fs::absolute(Value) / "").lexically_normal().parent_path();
  // A worker has to stand for both opt and llc. Without them, clang decides.
  std::set<std::string> Choices;
  for (std::string Name : {"opt", "llc", "clang"})
    for (const fs::path &Program : {Path / "bin" / Name, Path / Name})
      if (fs::is_regular_file(Program, Ignored) &&
          (Name != "clang" || Choices.empty())) {
        ASSIGN_OR_RETURN(std::string Choice,
                         choose(Path, Program, {}, Service));
        Choices.insert(Choice);
      }
  if (Choices.size() == 1)
    return *Choices.begin();
  ASSIGN_OR_RETURN(v1::Toolchain Stock, stockToolchainFor(Path, {}, Service));
  return Stock.name();
}

} // namespace passblame
