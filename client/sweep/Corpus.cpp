#include "client/sweep/Corpus.h"

#include "client/base/Files.h"
#include "client/inputs/CompilationDatabase.h"

#include <absl/strings/strip.h>
#include <algorithm>
#include <cstring>
#include <filesystem>
#include <fnmatch.h>
#include <sys/stat.h>

namespace passblame {

namespace fs = std::filesystem;

static bool hasExtension(const fs::path &Path,
                         std::initializer_list<const char *> Any) {
  return std::ranges::any_of(
      Any, [&](const char *Each) { return Path.extension() == Each; });
}

/// The worker tells the user to unpack one that is compressed.
static bool isModule(const fs::path &Path) {
  bool IsCompressed = hasExtension(Path, {".gz", ".zst", ".xz", ".bz2"});
  return hasExtension(IsCompressed ? Path.stem() : Path,
                      {".ll", ".bc", ".mir"});
}

/// A pattern matches whole names of files or folders below what was typed. One
/// with a slash may also match from the start of the path.
static bool matches(const std::vector<std::string> &Patterns,
                    const CorpusInput &Input) {
  for (const std::string &Given : Patterns) {
    std::string Pattern(absl::StripSuffix(absl::StripPrefix(Given, "./"), "/"));
    auto MatchesAt = [&](size_t At) {
      return fnmatch(Pattern.c_str(), &Input.Path[At], FNM_LEADING_DIR) == 0;
    };
    if (Pattern.find('/') != std::string::npos &&
        (MatchesAt(0) ||
         (Pattern.starts_with("**/") && matches({Pattern.substr(3)}, Input))))
      return true;
    for (size_t At = Input.NameStart; At < Input.Path.size(); ++At)
      if ((At == Input.NameStart || Input.Path[At - 1] == '/') && MatchesAt(At))
        return true;
  }
  return false;
}

namespace {

class Walker {
public:
  explicit Walker(const CorpusOptions &Options) : Options(Options) {}

  /// What is named counts whatever its extension. In a folder, only modules do.
  void visit(CorpusInput Input, bool IsNamed) {
    if (matches(Options.Excludes, Input))
      return;
    struct stat Status = {};
    if (stat(Input.Path.c_str(), &Status) != 0) {
      bool IsWanted = IsNamed || isModule(Input.Path);
      if (IsWanted && !isIncluded(Input))
        return;
      // Any other may be a folder of modules.
      if (!IsWanted && errno == ENOENT)
        return;
      if (!IsWanted && errno == ELOOP)
        return add(Input, v1::VERDICT_SKIPPED, Loop);
      return add(Input, v1::VERDICT_INVALID_INPUT, unreadable(errno));
    }
    if (S_ISDIR(Status.st_mode))
      return visitFolder(Input, {Status.st_dev, Status.st_ino}, IsNamed);
    if ((!IsNamed && !isModule(Input.Path)) || !isIncluded(Input))
      return;
    if (!S_ISREG(Status.st_mode))
      return add(Input, v1::VERDICT_INVALID_INPUT, "it is not a regular file");
    Input.Size = Status.st_size;
    Found.push_back(std::move(Input));
  }

  absl::Status visitCompilations(const std::string &Database) {
    ASSIGN_OR_RETURN(std::vector<CorpusInput> Sources,
                     readCompileCommands(Database));
    for (CorpusInput &Source : Sources)
      visit(std::move(Source), /*IsNamed=*/true);
    return absl::OkStatus();
  }

  /// Takes the compilation database of \p Folder, if it is that of a build.
  absl::Status visitBuild(const std::string &Folder, bool TakesCompilations) {
    std::string Name = "compile_commands.json", Path = fs::path(Folder) / Name;
    CorpusInput Database{Path, Path.size() - Name.size()};
    std::error_code Ignored;
    if (!fs::exists(Path, Ignored) || matches(Options.Excludes, Database))
      return absl::OkStatus();
    if (TakesCompilations)
      return visitCompilations(Path);
    add(Database, v1::VERDICT_SKIPPED,
        "a compilation database cannot go with -p, --target, --lit or a "
        "command after --");
    return absl::OkStatus();
  }

  std::vector<CorpusInput> Found;

private:
  using Identity = std::pair<dev_t, ino_t>;
  static constexpr const char *Loop = "the symbolic link makes a loop";

  static std::string unreadable(int Error) {
    return std::string("it cannot be read: ") + std::strerror(Error);
  }

  bool isIncluded(const CorpusInput &Input) const {
    return Options.Includes.empty() || matches(Options.Includes, Input);
  }

  void add(CorpusInput Input, v1::Verdict Verdict, std::string Reason) {
    Input.Verdict = Verdict;
    Input.Reason = std::move(Reason);
    Found.push_back(std::move(Input));
  }

  void visitFolder(const CorpusInput &Folder, Identity Self, bool IsNamed) {
    if (std::ranges::count(Ancestors, Self))
      return add(Folder, v1::VERDICT_SKIPPED, Loop);
    std::string Prefix = Folder.Path == "." ? "" : fs::path(Folder.Path) / "";
    Ancestors.push_back(Self);
    std::error_code Failed;
    for (fs::directory_iterator Next(Folder.Path, Failed), End;
         !Failed && Next != End; Next.increment(Failed))
      visit({Prefix + Next->path().filename().string(),
             IsNamed ? Prefix.size() : Folder.NameStart},
            /*IsNamed=*/false);
    if (Failed)
      add(Folder, v1::VERDICT_INVALID_INPUT, unreadable(Failed.value()));
    Ancestors.pop_back();
  }

  const CorpusOptions &Options;
  std::vector<Identity> Ancestors;
};

} // namespace

/// The paths in \p Typed if it names a list, or else itself.
static absl::StatusOr<std::vector<std::string>>
expand(const std::string &Typed) {
  std::error_code Ignored;
  bool IsThere = fs::exists(fs::symlink_status(Typed, Ignored));
  if (Typed.starts_with('@') && !IsThere)
    return readList(Typed.substr(1));
  if (Typed == "-" || (hasExtension(Typed, {".txt", ".list", ".lst"}) &&
                       !fs::is_directory(Typed, Ignored)))
    return readList(Typed);
  if (!IsThere && !isModule(Typed))
    return absl::InvalidArgumentError("there is no file or folder " + Typed);
  return std::vector{Typed};
}

absl::StatusOr<std::vector<CorpusInput>>
findInputs(const CorpusOptions &Options, bool TakesCompilations) {
  Walker Walk(Options);
  for (const std::string &Typed : Options.Paths) {
    if (hasExtension(Typed, {".json"})) {
      RETURN_IF_ERROR(Walk.visitCompilations(Typed));
      continue;
    }
    ASSIGN_OR_RETURN(std::vector<std::string> Paths, expand(Typed));
    for (std::string &Path : Paths) {
      while (Path.starts_with("./") && Path.size() > 2 && Path[2] != '/' &&
             Path != "./-")
        Path.erase(0, 2);
      Walk.visit({Path == "./" ? "." : Path,
                  Path.starts_with('/') ? Path.rfind('/') + 1 : 0},
                 /*IsNamed=*/true);
      RETURN_IF_ERROR(Walk.visitBuild(Path, TakesCompilations));
    }
  }
  std::vector<CorpusInput> All = std::move(Walk.Found);
  std::ranges::sort(All, {}, [](const CorpusInput &Input) {
    return std::tie(Input.Path, Input.NameStart);
  });
  // Two compilation databases may have commands for one source.
  for (size_t I = All.size(); I-- > 1;)
    if (All[I].Path == All[I - 1].Path)
      for (CorpusInput::Command &Each : All[I].Commands)
        if (!std::ranges::count(All[I - 1].Commands, Each))
          All[I - 1].Commands.push_back(std::move(Each));
  All.erase(std::ranges::unique(All, {}, &CorpusInput::Path).begin(),
            All.end());
  if (All.empty())
    return absl::FailedPreconditionError(
        std::string("found no .ll, .bc, .mir or source files to sweep") +
        (Options.Includes.empty() && Options.Excludes.empty()
             ? ""
             : " that the patterns let through"));
  return All;
}

} // namespace passblame
