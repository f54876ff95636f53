#include "client/inputs/command/NamedCompiler.h"

#include "client/inputs/command/ToolchainChoice.h"
#include "support/Findings.h"
#include "support/process/InstalledTool.h"
#include "support/text/Strings.h"

#include <fmt/format.h>
#include <sys/stat.h>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

/// Whether the program at the named path has been installed or built here.
static bool isInstalled(const NamedCompiler &Wanted) {
  std::error_code Missing;
  fs::path Program = fs::canonical(Wanted.Path, Missing);
  struct stat Status = {};
  if (!Wanted.Path.starts_with('/') || stat(Program.c_str(), &Status) != 0 ||
      (Status.st_uid != 0 && Status.st_uid != getuid()) ||
      !Program.filename().string().starts_with(Wanted.Name))
    return false;
  // A download is unpacked near the file, or into a folder that all may write.
  fs::path Near = fs::canonical(Wanted.Source, Missing).parent_path();
  for (fs::path Folder = Program.parent_path(); Folder != "/";
       Folder = Folder.parent_path())
    if (Folder == Near || stat(Folder.c_str(), &Status) != 0 ||
        Status.st_mode & S_IWOTH)
      return false;
  return true;
}

absl::StatusOr<std::string> findNamedCompiler(const NamedCompiler &Wanted,
                                              const InputContext &Context) {
  for (const std::string &Name : Context.Llvms) {
    ASSIGN_OR_RETURN(v1::Toolchain Llvm, Context.Service.findToolchain(Name));
    // The paths that a daemon names are those of its own machine.
    if (std::string Program = Llvm.bin_dir() + "/" + Wanted.Name;
        (isOwnCompiler(Name) || Context.Service.isLocal()) &&
        access(Program.c_str(), X_OK) == 0)
      return Program;
  }

  std::string Major = majorOf(Wanted.Version);
  std::vector<std::string> Candidates{isInstalled(Wanted) ? Wanted.Path : ""};
  if (std::ranges::all_of(Major, ::isdigit))
    Candidates.push_back(findProgram(Wanted.Name + "-" + Major, {}));
  Candidates.push_back(findProgram(Wanted.Name, {}));
  for (const std::string &Program : Candidates)
    if (!Program.empty() &&
        (Wanted.Version.empty() ||
         inspectTool(Program, versionQuestion({Program, "--version"}))
                 .Version == Wanted.Version))
      return Program;
  return absl::FailedPreconditionError(fmt::format(
      "{} is from {}, and PATH has no such {}; name the folder of that "
      "LLVM, or of another, with --llvm DIR",
      Wanted.Source, oneLine(join({Wanted.Name, Wanted.Version}, " ")),
      Wanted.Name));
}

} // namespace passblame
