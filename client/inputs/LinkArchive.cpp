#include "client/inputs/LinkArchive.h"

#include "client/base/Files.h"
#include "client/base/Output.h"
#include "client/inputs/clang/Driver.h"
#include "client/inputs/command/NamedCompiler.h"
#include "client/inputs/command/ResponseFiles.h"
#include "client/inputs/command/ToolchainChoice.h"
#include "support/text/Views.h"

#include <re2/re2.h>

namespace passblame {

namespace fs = std::filesystem;

void dropLinkOutputs(std::vector<std::string> &Arguments) {
  static const RE2 Output(
      "--?(?:plugin-opt=)?(o|output|Map|reproduce|dependency-file|why-extract|"
      "thinlto-cache-dir|cache-dir|save-temps|(?:lto-)?obj-path|opt-remarks-"
      "filename|"
      "stats-file|plugin|time-trace|print-archive-stats|threads|thinlto-jobs)(="
      ".*)?",
      RE2::Latin1);
  std::vector<std::string> Kept;
  for (size_t I = 0; I < Arguments.size(); ++I) {
    std::string Name, Value;
    if (!RE2::FullMatch(Arguments[I], Output, &Name, &Value))
      Kept.push_back(Arguments[I]);
    else if (Value.empty() && !isAnyOf(Name, {"save-temps", "time-trace"}))
      ++I;
  }
  Arguments = std::move(Kept);
}

/// Returns the one folder that the archive has.
static absl::StatusOr<fs::path> unpack(const std::string &Path,
                                       const fs::path &Folder) {
  RETURN_IF_ERROR(checkInput(Path));
  // tar itself keeps every member inside the folder.
  ProcessResult Unpacked = runToEnd(shellJoin(
      {"tar", "--extract", "--no-same-owner", "--no-same-permissions",
       "--force-local", "--directory", Folder, "--file", fs::absolute(Path)}));
  if (Unpacked.Status != 0)
    return cannotRead(Path, std::string(before(Unpacked.Log, "\n")));
  for (const fs::directory_entry &Entry : fs::directory_iterator(Folder))
    if (!Entry.is_symlink() &&
        fs::is_regular_file(fs::symlink_status(Entry.path() / "response.txt")))
      return Entry.path();
  return absl::FailedPreconditionError(
      Path +
      " is not an archive of `ld.lld --reproduce`, which has a response.txt");
}

absl::StatusOr<Draft> readLinkArchive(const std::string &Path,
                                      std::string &Version) {
  Scratch Work;
  ASSIGN_OR_RETURN(fs::path Root, unpack(Path, Work.path()));
  Draft Link{.Module = "response.txt", .Title = Path};
  // A link in the archive could lead to any file of the user's.
  for (const auto &Entry : fs::recursive_directory_iterator(Root)) {
    if (Entry.is_symlink() || !Entry.is_regular_file())
      continue;
    std::string Name = Entry.path().lexically_relative(Root);
    ASSIGN_OR_RETURN(Link.Captured[Name], readContent(Entry.path()));
    if (!isAnyOf(Name, {"response.txt", "version.txt"}))
      Link.SideFiles.push_back(Name);
  }
  std::ranges::sort(Link.SideFiles);
  Version = trimmed(before(after(Link.Captured["version.txt"], "LLD "), " "));

  if (RE2::PartialMatch(Link.Captured["response.txt"],
                        RE2(R"((^|\s)["']?@)", RE2::Latin1)))
    return absl::FailedPreconditionError(
        Path + " names another response file, which lld never does");
  std::vector<std::string> Response{"@response.txt"};
  ASSIGN_OR_RETURN(std::vector<std::string> Arguments,
                   expandResponseFiles(Response, Root));
  dropLinkOutputs(Arguments);
  Link.Request.mutable_arguments()->Assign(Arguments.begin(), Arguments.end());
  Link.Request.set_compiler("ld.lld");
  Link.Request.set_codegen(true);
  return Link;
}

Drafts forEachLinker(Draft Link, const std::string &Program,
                     const Launch &Launcher, const InputContext &Context) {
  if (!Context.Pipelines.empty())
    return absl::InvalidArgumentError(
        "a link has its own passes, so it cannot go with -p");
  std::vector<Draft> All;
  for (const std::string &Name : Context.Llvms) {
    ASSIGN_OR_RETURN(v1::Toolchain Llvm, Context.Service.findToolchain(Name));
    // A worker cannot link, but its LLVM may have an lld.
    if (Llvm.engine() != v1::ENGINE_STOCK && Context.Service.isLocal()) {
      ASSIGN_OR_RETURN(Llvm,
                       stockToolchainFor(Llvm.bin_dir(), {}, Context.Service));
    }
    All.emplace_back(Link).Request.set_llvm(Llvm.name());
  }
  if (All.empty()) {
    ASSIGN_OR_RETURN(v1::Toolchain Own,
                     stockToolchainFor(Program, Launcher, Context.Service));
    All.emplace_back(std::move(Link)).Request.set_llvm(Own.name());
  }
  return All;
}

static bool isLinkArchive(const UserInput &In, const InputContext &Context) {
  static const RE2 Name(R"(.*\.(tar(\.(gz|xz|zst|bz2))?|tgz))", RE2::Latin1);
  return !Context.Corpus && In.Files.size() == 1 &&
         RE2::FullMatch(In.Files[0], Name);
}

static Drafts readArchive(const UserInput &In, const InputContext &Context) {
  NamedCompiler Lld{.Name = "ld.lld", .Source = In.Files[0]};
  ASSIGN_OR_RETURN(Draft Link, readLinkArchive(In.Files[0], Lld.Version));
  // It may come with a stranger's bug report.
  Link.Request.set_is_confined(true);
  Link.Request.mutable_origin()->set_command("ld.lld @response.txt");
  std::string Program;
  if (Context.Llvms.empty()) {
    ASSIGN_OR_RETURN(Program, findNamedCompiler(Lld, Context));
  }
  return forEachLinker(std::move(Link), Program, {}, Context);
}

const InputKind LinkArchive{isLinkArchive, readArchive, /*HasOwnTarget=*/true};

} // namespace passblame
