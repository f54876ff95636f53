#include "client/inputs/LtoLink.h"

#include "client/base/Files.h"
#include "client/base/Output.h"
#include "client/inputs/ClangCommand.h"
#include "client/inputs/command/ResponseFiles.h"
#include "support/process/Process.h"
#include "support/process/Scratch.h"
#include "support/text/Strings.h"

#include <absl/strings/str_split.h>
#include <algorithm>
#include <fmt/format.h>
#include <regex>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

static PastedCommand backend(const std::string &Input,
                             const std::string &Pipeline) {
  unsigned Level = Pipeline.find("lto<O3>") != std::string::npos ? 3 : 2;
  return {.Input = Input,
          .Arguments = {"-passes=" + Pipeline,
                        fmt::format("-codegen-opt-level={}", Level),
                        "-relocation-model=pic", "-function-sections",
                        "-data-sections", "-addrsig", "-filetype=obj"},
          .CodegenLevel = Level};
}

bool isLinkTemporary(const std::string &Path) {
  static const std::regex Stage(
      R"(\.(0\.preopt|1\.promote|2\.internalize|3\.import|4\.opt|5\.precodegen)\.bc$)");
  return std::regex_search(Path, Stage);
}

std::optional<PastedCommand> commandForTemporary(const std::string &Path) {
  if (Path.ends_with(".3.import.bc"))
    return backend(Path, "thinlto<O2>");
  if (Path.ends_with(".0.2.internalize.bc"))
    return backend(Path, "lto<O2>");
  return std::nullopt;
}

/// Whether llvm-nm, given \p Words, lists a symbol that matches \p Pattern.
static bool defines(const v1::Toolchain &Llvm, const std::string &Words,
                    const char *Pattern) {
  return runToEnd(fmt::format("{} --defined-only -j {} | grep -qx '{}'",
                              shellQuote(fs::path(Llvm.bin_dir()) / "llvm-nm"),
                              Words, Pattern))
             .Status == 0;
}

/// Stops before any ThinLTO backend, and returns the objects that have one.
/// Their indexes, and the merged module of the others, are then in \p Own.
static absl::StatusOr<std::vector<std::string>>
resolve(const std::vector<std::string> &Objects, const v1::Toolchain &Llvm,
        bool IsThin, const fs::path &Own) {
  fs::path Tools = Llvm.bin_dir();
  if (access((Tools / "ld.lld").c_str(), X_OK) != 0)
    return absl::UnavailableError(
        fmt::format("--lto needs the lld of LLVM {}, and there is none in {}",
                    Llvm.version(), Tools.string()));
  std::string List = Own / "objects";
  RETURN_IF_ERROR(writeContent(List, responseFileOf(Objects)));
  // A program exports nothing, which lets its link drop and inline far more.
  bool IsProgram = defines(Llvm, "--extern-only @" + shellQuote(List), "main");
  Ending Linked = runToEnd(shellJoin(
      {Tools / "ld.lld", "@" + List, IsProgram ? "-pie" : "-shared",
       "--undefined=main", "--unresolved-symbols=ignore-all",
       "--fat-lto-objects", IsThin ? "--lto-O2" : "--lto-O0", "--lto-emit-llvm",
       "--save-temps=internalize",
       "--thinlto-index-only=" + (Own / "thin").string(),
       "--thinlto-prefix-replace=;" + Own.string() + "/", "-o", Own / "link"}));
  if (Linked.Status != 0)
    return absl::FailedPreconditionError("lld refuses the objects:\n" +
                                         shortened(Linked.Log, 4000));
  std::vector<std::string> Thin = absl::StrSplit(
      readContent(Own / "thin").value_or(""), '\n', absl::SkipEmpty());
  for (std::string &Path : Thin)
    Path = fs::path(Path.substr(Own.string().size())).lexically_normal();
  return Thin;
}

absl::StatusOr<std::vector<PastedCommand>>
captureLink(const RequestOptions &Options, Connection &To) {
  if (Options.Files.empty() || Options.Command || Options.Llvms.size() > 1)
    return absl::InvalidArgumentError(
        "--lto takes the objects of a link, and one LLVM");
  ASSIGN_OR_RETURN(
      v1::Toolchain Llvm,
      To.findToolchain(Options.Llvms.empty() ? "" : Options.Llvms[0]));
  ASSIGN_OR_RETURN(std::vector<std::string> Objects,
                   expandResponseFiles(Options.Files));
  for (std::string &File : Objects) {
    if (File.starts_with('-'))
      return absl::InvalidArgumentError(
          "--lto takes only the objects of a link, and not the option " + File);
    RETURN_IF_ERROR(checkInput(File));
    // With these, an index cannot land outside the scratch folder.
    File = fs::weakly_canonical(fs::absolute(File));
  }
  bool IsThin = Options.Lto == "thin";
  Scratch Own;
  ASSIGN_OR_RETURN(std::vector<std::string> Thin,
                   resolve(Objects, Llvm, IsThin, Own.path()));
  if (!IsThin && !Thin.empty())
    return absl::FailedPreconditionError(
        Thin[0] + " was compiled for ThinLTO; use --lto thin");
  for (const std::string &Object : Objects)
    if (IsThin && !std::ranges::count(Thin, Object) &&
        isBitcode(readContent(Object).value_or("")))
      return absl::FailedPreconditionError(
          Object + " was compiled for full LTO; use --lto full");

  std::string Pipeline =
      Options.Pipeline.value_or(IsThin ? "thinlto<O2>" : "lto<O2>");
  std::vector<PastedCommand> Backends;
  // In a thin link, it holds what archives and split units have for full LTO.
  if (fs::path Merged = Own.path() / "link.0.2.internalize.bc";
      fs::exists(Merged) &&
      (!IsThin || defines(Llvm, shellQuote(Merged), ".*"))) {
    PastedCommand &Next = Backends.emplace_back(
        backend("ld-temp.o", IsThin ? "lto<O2>" : Pipeline));
    ASSIGN_OR_RETURN(Next.Captured[Next.Input], readContent(Merged));
  }
  for (const std::string &Object : Thin) {
    if (!fs::exists(Object))
      return absl::FailedPreconditionError(
          Object + " is in an archive; extract it, and name the object");
    if (!isBitcode(readContent(Object).value_or("")))
      return absl::FailedPreconditionError(
          Object + " is a fat object; compile it without -ffat-lto-objects");
    PastedCommand &Next = Backends.emplace_back(backend(Object, Pipeline));
    Next.Llvm = Llvm.name();
    Next.ThinIndex = Object + ".thinlto.bc";
    ASSIGN_OR_RETURN(Next.Captured[Next.ThinIndex],
                     readContent(Own.path().string() + Next.ThinIndex));
    RETURN_IF_ERROR(addImports(Next, To));
  }
  if (Backends.empty())
    return absl::FailedPreconditionError(
        "the link has no bitcode; compile with -flto=" + Options.Lto +
        ", and with an archive, name the objects that need its members");
  return Backends;
}

} // namespace passblame
