#include "client/inputs/LtoLink.h"

#include "client/base/Files.h"
#include "client/base/Output.h"
#include "client/inputs/command/ResponseFiles.h"
#include "support/process/Process.h"
#include "support/process/Scratch.h"
#include "support/text/Strings.h"

#include <absl/strings/str_split.h>
#include <algorithm>
#include <fmt/format.h>
#include <re2/re2.h>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

Draft ltoBackend(const std::string &Module, const std::string &Pipeline) {
  unsigned Level = Pipeline.find("lto<O3>") != std::string::npos ? 3 : 2;
  Draft Backend = Draft::forTool(
      v1::TOOL_OPT, Module,
      {"-passes=" + Pipeline, fmt::format("-codegen-opt-level={}", Level),
       "-relocation-model=pic", "-function-sections", "-data-sections",
       "-addrsig", "-filetype=obj"});
  Backend.Request.set_codegen(true);
  Backend.Request.set_codegen_level(Level);
  return Backend;
}

bool isLinkTemporary(const std::string &Path) {
  static const RE2 Stage(R"(\.(0\.preopt|1\.promote|2\.internalize|3\.import|)"
                         R"(4\.opt|5\.precodegen)\.bc$)",
                         RE2::Latin1);
  return RE2::PartialMatch(Path, Stage);
}

std::optional<Draft> backendForTemporary(const std::string &Path) {
  if (Path.ends_with(".3.import.bc"))
    return ltoBackend(Path, "thinlto<O2>");
  if (Path.ends_with(".0.2.internalize.bc"))
    return ltoBackend(Path, "lto<O2>");
  return std::nullopt;
}

absl::Status addThinLtoImports(Draft &Backend, Connection &Service) {
  const std::string &IndexName = Backend.Request.thin_index();
  v1::Request Request;
  Request.set_llvm(Backend.Request.llvm());
  Request.mutable_module()->set_name(escapeIfBinary(Backend.Module));
  Request.mutable_inquiry()->set_list_imports(true);
  Request.set_thin_index(escapeIfBinary(IndexName));
  v1::File &Index = *Request.add_side_files();
  Index.set_name(Request.thin_index());
  ASSIGN_OR_RETURN(std::string Content, Backend.read(IndexName));
  RETURN_IF_ERROR(Service.upload(Index, Content));
  std::string NoModule;
  ASSIGN_OR_RETURN(v1::Report Listed, Service.inquire(Request, &NoModule));

  Backend.SideFiles.push_back(IndexName);
  // If an import is missing, the worker reports that.
  for (const std::string &Import : Listed.imports())
    if (std::error_code Ignored; fs::exists(Backend.Folder / Import, Ignored))
      Backend.SideFiles.push_back(Import);
  return absl::OkStatus();
}

/// Whether llvm-nm, given \p Words, lists a symbol that matches \p Pattern.
static bool defines(const v1::Toolchain &Llvm, const std::string &Words,
                    const char *Pattern) {
  return runToEnd(fmt::format("{} --defined-only -j {} | grep -qx '{}'",
                              shellQuote(fs::path(Llvm.bin_dir()) / "llvm-nm"),
                              Words, Pattern))
             .Status == 0;
}

/// Runs lld up to the ThinLTO backends, and returns the objects that have one.
/// Their indexes, and the merged module of the others, are then in \p Work.
static absl::StatusOr<std::vector<std::string>>
resolveSymbols(const std::vector<std::string> &Objects,
               const v1::Toolchain &Llvm, bool IsThin, const fs::path &Work) {
  fs::path Tools = Llvm.bin_dir();
  if (access((Tools / "ld.lld").c_str(), X_OK) != 0)
    return absl::UnavailableError(
        fmt::format("--lto needs the lld of LLVM {}, and there is none in {}",
                    Llvm.version(), Tools.string()));
  std::string List = Work / "objects";
  RETURN_IF_ERROR(writeContent(List, responseFileOf(Objects)));
  // A program exports nothing, which lets its link drop and inline far more.
  bool IsProgram = defines(Llvm, "--extern-only @" + shellQuote(List), "main");
  ProcessResult Linked = runToEnd(
      shellJoin({Tools / "ld.lld", "@" + List, IsProgram ? "-pie" : "-shared",
                 "--undefined=main", "--unresolved-symbols=ignore-all",
                 "--fat-lto-objects", IsThin ? "--lto-O2" : "--lto-O0",
                 "--lto-emit-llvm", "--save-temps=internalize",
                 "--thinlto-index-only=" + (Work / "thin").string(),
                 "--thinlto-prefix-replace=;" + Work.string() + "/", "-o",
                 Work / "link"}));
  if (Linked.Status != 0)
    return absl::FailedPreconditionError("lld refuses the objects:\n" +
                                         shortened(Linked.Log, 4000));
  std::vector<std::string> Thin = absl::StrSplit(
      readContent(Work / "thin").value_or(""), '\n', absl::SkipEmpty());
  for (std::string &Path : Thin)
    Path = fs::path(Path.substr(Work.string().size())).lexically_normal();
  return Thin;
}

static absl::StatusOr<std::vector<std::string>>
findObjects(const std::vector<std::string> &Files) {
  ASSIGN_OR_RETURN(std::vector<std::string> Objects,
                   expandResponseFiles(Files));
  for (std::string &File : Objects) {
    if (File.starts_with('-'))
      return absl::InvalidArgumentError(
          "--lto takes only the objects of a link, and not the option " + File);
    RETURN_IF_ERROR(checkInput(File));
    // With a canonical path, its index cannot land outside the scratch folder.
    File = fs::weakly_canonical(fs::absolute(File));
  }
  return Objects;
}

static bool isLink(const UserInput &In, const InputContext &) {
  return In.Lto != UserInput::LtoKind::None;
}

static Drafts readLink(const UserInput &In, const InputContext &Context) {
  if (In.Files.empty() || In.Command || Context.Llvms.size() > 1)
    return absl::InvalidArgumentError(
        "--lto takes the objects of a link, and one LLVM");
  ASSIGN_OR_RETURN(v1::Toolchain Llvm,
                   Context.Service.findToolchain(
                       Context.Llvms.empty() ? "" : Context.Llvms[0]));
  ASSIGN_OR_RETURN(std::vector<std::string> Objects, findObjects(In.Files));
  bool IsThin = In.Lto == UserInput::LtoKind::Thin;
  Scratch Work;
  ASSIGN_OR_RETURN(std::vector<std::string> Thin,
                   resolveSymbols(Objects, Llvm, IsThin, Work.path()));
  if (!IsThin && !Thin.empty())
    return absl::FailedPreconditionError(
        Thin[0] + " was compiled for ThinLTO; use --lto thin");
  for (const std::string &Object : Objects)
    if (IsThin && !std::ranges::count(Thin, Object) &&
        isBitcode(readContent(Object).value_or("")))
      return absl::FailedPreconditionError(
          Object + " was compiled for full LTO; use --lto full");

  std::string Pipeline = IsThin ? "thinlto<O2>" : "lto<O2>";
  if (!Context.Pipelines.empty())
    Pipeline = Context.Pipelines[0];
  std::vector<Draft> Backends;
  // In a thin link, this holds what archives and split units have for full LTO.
  fs::path Merged = Work.path() / "link.0.2.internalize.bc";
  if (fs::exists(Merged) &&
      (!IsThin || defines(Llvm, shellQuote(Merged), ".*"))) {
    Draft &Next = Backends.emplace_back(
        ltoBackend("ld-temp.o", IsThin ? "lto<O2>" : Pipeline));
    ASSIGN_OR_RETURN(Next.Captured[Next.Module], readContent(Merged));
  }
  for (const std::string &Object : Thin) {
    if (!fs::exists(Object))
      return absl::FailedPreconditionError(
          Object + " is in an archive; extract it, and name the object");
    if (!isBitcode(readContent(Object).value_or("")))
      return absl::FailedPreconditionError(
          Object + " is a fat object; compile it without -ffat-lto-objects");
    Draft &Next = Backends.emplace_back(ltoBackend(Object, Pipeline));
    std::string Index = Object + ".thinlto.bc";
    Next.Request.set_llvm(Llvm.name());
    Next.Request.set_thin_index(Index);
    ASSIGN_OR_RETURN(Next.Captured[Index],
                     readContent(Work.path().string() + Index));
    RETURN_IF_ERROR(addThinLtoImports(Next, Context.Service));
  }
  if (Backends.empty())
    return absl::FailedPreconditionError(fmt::format(
        "the link has no bitcode; compile with -flto={}, and with an archive, "
        "name the objects that need its members",
        IsThin ? "thin" : "full"));
  return Context.forEachLlvm(std::move(Backends));
}

const InputKind LtoLink{isLink, readLink, /*HasOwnTarget=*/true};

} // namespace passblame
