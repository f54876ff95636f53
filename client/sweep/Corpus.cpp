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

/// A compressed module counts, so that the worker tells the user to unpack it.
static bool isModule(const fs::path &Path) {
  bool IsCompressed = hasExtension(Path, {".gz", ".zst", ".xz", ".bz2"});
  return hasExtension(IsCompressed ? Path.stem() : Path,
                      {".ll", ".bc", ".mir"});
}

/// A pattern matches whole names of files or folders below what was typed. One
/// with a slash may also match from the start of the path.
static bool matches(const std::vector<std::string> &Patterns,
                    const CorpusInput &Input) {
  for (const std::string &Glob : Patterns) {
    std::string Pattern(absl::StripSuffix(absl::StripPrefix(Glob, "./"), "/"));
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
  explicit Walker(const CorpusSelection &Selection) : Selection(Selection) {}

  /// A file that the user names counts whatever its extension is. In a folder,
  /// only modules count.
  void visit(CorpusInput Input, bool IsNamed) {
    if (matches(Selection.Excludes, Input))
      return;
    struct stat Status = {};
    if (stat(Input.Path.c_str(), &Status) != 0) {
      bool IsWanted = IsNamed || isModule(Input.Path);
      if (IsWanted && !isIncluded(Input))
        return;
      // After any error but these two, the path may be a folder of modules.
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
    ASSIGN_OR_RETURN(auto Sources, parseCompilationDatabase(Database));
    if (Sources.empty())
      return absl::OkStatus();
    // The paths are sorted, so all share what the first and the last share.
    const std::string &First = Sources.begin()->first;
    auto Shared = std::ranges::mismatch(First, Sources.rbegin()->first).in1;
    size_t RootEnd = First.rfind('/', Shared - First.begin()) + 1;
    for (auto &[Path, Commands] : Sources)
      visit({.Path = Path,
             .NameStart = std::min(RootEnd, Path.rfind('/') + 1),
             .Commands = std::move(Commands)},
            /*IsNamed=*/true);
    return absl::OkStatus();
  }

  /// Takes the compilation database of \p Folder, if it is that of a build.
  absl::Status visitBuild(const std::string &Folder, bool TakesCompilations) {
    std::string Name = "compile_commands.json", Path = fs::path(Folder) / Name;
    CorpusInput Database{Path, Path.size() - Name.size()};
    std::error_code Ignored;
    if (!fs::exists(Path, Ignored) || matches(Selection.Excludes, Database))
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
    return Selection.Includes.empty() || matches(Selection.Includes, Input);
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

  const CorpusSelection &Selection;
  std::vector<Identity> Ancestors;
};

} // namespace

bool isList(const std::string &Named) {
  std::error_code Ignored;
  if (Named.starts_with('@') && !fs::exists(fs::symlink_status(Named, Ignored)))
    return true;
  return hasExtension(Named, {".txt", ".list", ".lst"}) &&
         !fs::is_directory(Named, Ignored);
}

/// Returns the paths in \p Named if it is a list, or else \p Named itself.
static absl::StatusOr<std::vector<std::string>>
expand(const std::string &Named) {
  std::error_code Ignored;
  bool IsThere = fs::exists(fs::symlink_status(Named, Ignored));
  if (Named == "-" || isList(Named))
    return readList(Named.substr(Named.starts_with('@') && !IsThere));
  if (!IsThere && !isModule(Named))
    return absl::InvalidArgumentError("there is no file or folder " + Named);
  return std::vector{Named};
}

absl::StatusOr<std::vector<CorpusInput>>
findInputs(const CorpusSelection &Selection, bool TakesCompilations) {
  Walker Walk(Selection);
  for (const std::string &Named : Selection.Paths) {
    if (hasExtension(Named, {".json"})) {
      RETURN_IF_ERROR(Walk.visitCompilations(Named));
      continue;
    }
    ASSIGN_OR_RETURN(std::vector<std::string> Paths, expand(Named));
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
      for (BuildCommand &Each : All[I].Commands)
        if (!std::ranges::count(All[I - 1].Commands, Each))
          All[I - 1].Commands.push_back(std::move(Each));
  All.erase(std::ranges::unique(All, {}, &CorpusInput::Path).begin(),
            All.end());
  if (All.empty())
    return absl::FailedPreconditionError(
        std::string("found no .ll, .bc, .mir or source files to sweep") +
        (Selection.Includes.empty() && Selection.Excludes.empty()
             ? ""
             : " that match --include and --exclude"));
  return All;
}

} // namespace passblame
