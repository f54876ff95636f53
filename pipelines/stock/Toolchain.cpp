#include "pipelines/stock/Toolchain.h"

#include "pipelines/stock/compilers/Compiler.h"
#include "pipelines/stock/preload/Preload.h"
#include "support/Sha256.h"
#include "support/process/InstalledTool.h"
#include "support/process/OwnFolder.h"
#include "support/process/Process.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

static bool isProgram(const fs::path &Path) {
  std::error_code Ignored;
  return fs::is_regular_file(Path, Ignored) && access(Path.c_str(), X_OK) == 0;
}

static std::string realPath(const fs::path &Path) {
  std::error_code Ignored;
  return fs::weakly_canonical(Path, Ignored);
}

/// Null if the program has no name that a compiler goes by.
static const Compiler *kindOf(const fs::path &Program) {
  for (const fs::path &Each : {Program, fs::path(realPath(Program))})
    for (const Compiler *Kind : compilers())
      if (RE2::FullMatch(Each.filename().string(),
                         fmt::format(R"((?:{})(-[\d.]+)?)", Kind->FileNames)))
        return Kind;
  return nullptr;
}

/// The program that speaks for \p Path.
static absl::StatusOr<fs::path> findMainProgram(const fs::path &Path) {
  std::vector<std::string> Names;
  for (const Compiler *Kind : compilers()) {
    Names.emplace_back(Kind->Name);
    for (const fs::path &Folder : {Path / "bin", Path})
      if (isProgram(Folder / Kind->Name))
        return Folder / Kind->Name;
  }
  if (!isProgram(Path))
    return absl::InvalidArgumentError(fmt::format(
        "found none of {} in {}; name an install or a build tree of LLVM",
        join(Names), Path.string()));
  if (!kindOf(Path))
    return absl::InvalidArgumentError(fmt::format(
        "the command after -- has to be cargo or one of {}, not '{}'",
        join(Names), Path.string()));
  return Path;
}

/// This only asks the dynamic loader, which is far quicker than a start.
static std::vector<std::string> librariesOf(const std::string &Program) {
  static const RE2 Listed(R"((?m)(?:=> |^\t)(/.+) \(0x)", RE2::Latin1);
  std::string Answer = runToEnd("LD_TRACE_LOADED_OBJECTS=1 exec " +
                                shellJoin({Program, "--version"}))
                           .Log;
  std::vector<std::string> Paths;
  std::string Path;
  for (re2::StringPiece Rest = Answer;
       RE2::FindAndConsume(&Rest, Listed, &Path);)
    Paths.push_back(realPath(Path));
  return Paths;
}

/// A folder such as /usr/bin may have the programs of several LLVMs.
void Toolchain::addSiblings(const fs::path &Folder, const std::string &Suffix) {
  for (const Compiler *Kind : compilers()) {
    std::string Path = Folder / (Kind->Name + Suffix);
    if (Programs.contains(Kind->Name) || !isProgram(Path))
      continue;
    InstalledTool Sibling{.Files = librariesOf(Path)};
    if (!Sibling.llvmLibrary().empty() && Sibling.llvmLibrary() != Library)
      continue;
    if (Sibling.llvmLibrary().empty() &&
        inspectTool(Path, versionQuestion({Path, Kind->VersionOption}))
                .Version != Description.version())
      continue;
    Programs[Kind->Name] = Path;
    Description.add_programs(Kind->Name);
    Files.insert(Sibling.Files.begin(), Sibling.Files.end());
  }
}

absl::Status Toolchain::open(const fs::path &Path) {
  ASSIGN_OR_RETURN(fs::path Main, findMainProgram(Path));
  const Compiler &Kind = *kindOf(Main);
  InstalledTool Tool =
      inspectTool(Main, versionQuestion({Main, Kind.VersionOption}));
  if (Tool.Version.empty())
    return absl::FailedPreconditionError(
        fmt::format("`{} {}` names no LLVM, and exits with {}", Main.string(),
                    Kind.VersionOption, Tool.Status));
  Description.set_engine(v1::ENGINE_STOCK);
  Description.set_version(Tool.Version);
  Description.set_bin_dir(escapeIfBinary(Tool.Path.parent_path()));
  Description.set_assertions(contains(Tool.Answer, "with assertions") ||
                             contains(Tool.Answer, "+assertions"));
  static const RE2 Triple(R"((?:[Tt]arget|host): (\S+))"),
      Cpu(R"(Host CPU: (\S+))");
  RE2::PartialMatch(Tool.Answer, Triple, Description.mutable_default_triple());
  RE2::PartialMatch(Tool.Answer, Cpu, Description.mutable_host_cpu());
  for (std::string_view Line : split(after(Tool.Answer, "Registered Targets:")))
    Description.add_targets(std::string(before(trimmed(Line), " ")));

  Programs[Kind.Name] = Main;
  Description.add_programs(Kind.Name);
  if (!Tool.llvmLibrary().empty())
    Library = realPath(Tool.llvmLibrary());
  for (const std::string &File : Tool.Files)
    Files.insert(realPath(File));
  // In a folder that the user has named, they may be wrappers too.
  if (Main != Path)
    addSiblings(Main.parent_path(), "");
  addSiblings(Tool.Path.parent_path(), "");
  // Such as llc-17 beside opt-17.
  static const RE2 Suffix(R"((-[\d.]+)$)");
  if (std::string Number; RE2::PartialMatch(Main.string(), Suffix, &Number))
    addSiblings(Main.parent_path(), Number);

  // Another release of the engine may give another answer too.
  std::set<std::string> Ids{buildIdOf("/proc/self/exe"),
                            buildIdOf(ownFolder() / preload::FileName)};
  // The service watches these for a change, and a link may be turned elsewhere.
  for (const auto &[Name, Program] : Programs)
    Files.insert(Program);
  for (const std::string &File : Files) {
    Description.add_files(escapeIfBinary(File));
    Ids.insert(buildIdOf(File));
  }
  Description.set_build_id(Sha256().add(join({Ids.begin(), Ids.end()})).hex());
  return absl::OkStatus();
}

std::string Toolchain::find(const std::string &Kind) const {
  return Programs.contains(Kind) ? Programs.at(Kind) : "";
}

bool Toolchain::offers(const std::string &Kind, const std::string &Question,
                       const std::string &Option) const {
  std::scoped_lock Lock(Mutex);
  // rustc lists its -Z options only with this variable.
  std::string Line = fmt::format("RUSTC_BOOTSTRAP=1 exec {} {}",
                                 shellQuote(find(Kind)), Question);
  if (!Answers.contains(Line))
    Answers[Line] = runToEnd(Line).Log;
  return RE2::PartialMatch(
      Answers[Line],
      RE2(R"((?m)^ *(?:-Z +|--?))" + RE2::QuoteMeta(Option) + R"([=\[<\s])",
          RE2::Latin1));
}

} // namespace passblame
