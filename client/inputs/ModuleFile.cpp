#include "client/inputs/ModuleFile.h"

#include "client/base/Files.h"
#include "client/inputs/LtoLink.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <fmt/format.h>
#include <re2/re2.h>

namespace passblame {

/// Machine IR is past the optimiser, so a sweep runs llc on it whatever its
/// pipelines are, unless it has an llc command of its own.
static bool needsDefaultLlc(const std::string &Path,
                            const CorpusRules &Corpus) {
  bool RunsLlc =
      Corpus.Command && Corpus.Command->Request.tool() == v1::TOOL_LLC;
  return Path.ends_with(".mir") && !RunsLlc;
}

static std::vector<Draft> chooseCommands(const std::string &Path,
                                         const InputContext &Context) {
  if (const std::optional<CorpusRules> &Corpus = Context.Corpus) {
    if (needsDefaultLlc(Path, *Corpus))
      return {
          Draft::forTool(v1::TOOL_LLC, Path, {"-start-before=finalize-isel"})};
    if (Corpus->Command) {
      Draft Command = *Corpus->Command;
      Command.Module = Path;
      return {Command};
    }
    if (std::optional<Draft> Backend = backendForTemporary(Path);
        Backend && Context.choosesByFileName())
      return {*Backend};
  }

  std::vector<Draft> All;
  All.reserve(Context.Pipelines.size());
  for (const std::string &Pipeline : Context.Pipelines)
    All.push_back(Draft::forTool(v1::TOOL_OPT, Path, {"-passes=" + Pipeline}));
  if (!All.empty())
    return All;
  if (Path.ends_with(".mir"))
    return {Draft::forTool(v1::TOOL_LLC, Path, {})};
  return {Draft::forTool(v1::TOOL_OPT, Path, {"-passes=default<O2>"})};
}

std::vector<Draft> draftsForModule(const std::string &Path,
                                   const InputContext &Context) {
  return Context.forEachTarget(chooseCommands(Path, Context));
}

/// Machine IR can take all the passes after instruction selection only while
/// its functions are selected and in SSA form.
static bool isFreshlySelected(const std::string &MachineIR) {
  static const RE2 Ssa(R"(\nisSSA: +true)", RE2::Latin1),
      OtherStage(R"(\n(isSSA: +false|noVRegs: +true)| G_[A-Z])", RE2::Latin1);
  return RE2::PartialMatch(MachineIR, Ssa) &&
         !RE2::PartialMatch(MachineIR, OtherStage);
}

/// Returns why a sweep leaves the file out, or null if it does not.
static const char *whySkipped(const std::string &Path,
                              const InputContext &Context) {
  if (Context.choosesByFileName() && isLinkTemporary(Path) &&
      !backendForTemporary(Path))
    return "of the stages of a link, only *.3.import.bc and "
           "*.0.2.internalize.bc are checked";
  if (!needsDefaultLlc(Path, *Context.Corpus))
    return nullptr;
  absl::StatusOr<std::string> Text = readContent(Path);
  if (Text.ok() && !isFreshlySelected(*Text))
    return "it is not clear where this machine IR starts; use --lit or paste "
           "llc's command";
  return nullptr;
}

/// Returns the start of a command that compiles \p Path, if it is a source
/// file.
static const char *compilerFor(const std::filesystem::path &Path) {
  std::string Ending = Path.extension();
  if (isAnyOf(Ending, {".c", ".i", ".m"}))
    return "clang -O2 -c";
  if (isAnyOf(Ending, {".cc", ".cpp", ".cxx", ".c++", ".C", ".ii", ".mm"}))
    return "clang++ -O2 -c";
  if (isAnyOf(Ending, {".f", ".f90", ".F", ".F90"}))
    return "flang -O2 -c";
  return Ending == ".rs" ? "rustc -O" : nullptr;
}

static absl::Status checkIsNoSource(const std::string &Path) {
  const char *Compiler = compilerFor(Path);
  std::error_code Ignored;
  if (!Compiler || !std::filesystem::exists(Path, Ignored))
    return absl::OkStatus();
  return absl::FailedPreconditionError(fmt::format(
      "{} is source code, not LLVM IR; give the command that compiles it, as "
      "in `passblame check -- {} {}`",
      Path, Compiler, shellQuote(Path)));
}

static Drafts readModuleFile(const UserInput &In, const InputContext &Context) {
  const std::string &Path = In.Files[0];
  std::vector<Draft> Commands = draftsForModule(Path, Context);
  if (!Context.Corpus) {
    RETURN_IF_ERROR(checkIsNoSource(Path));
    return Context.forEachLlvm(Commands);
  }

  if (const char *Reason = whySkipped(Path, Context))
    return std::vector{Draft::unchecked(v1::VERDICT_SKIPPED, Reason)};
  std::vector<Draft> All;
  for (const CorpusRules::Llvm &Llvm : Context.Corpus->Llvms)
    for (const Draft &Command : Commands)
      All.emplace_back(Command).Request.set_llvm(Llvm.Toolchain.name());
  return All;
}

static bool isAnyInput(const UserInput &, const InputContext &) { return true; }

const InputKind ModuleFile{isAnyInput, readModuleFile};

} // namespace passblame
