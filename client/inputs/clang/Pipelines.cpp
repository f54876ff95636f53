#include "client/inputs/clang/Pipelines.h"

#include "client/base/Files.h"
#include "client/base/Memo.h"
#include "support/process/Scratch.h"
#include "support/text/ShellLine.h"
#include "support/text/Strings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_split.h>
#include <algorithm>

namespace passblame {

using Names = std::vector<std::string>;

/// Returns the same compilation for an empty file. No pipeline depends on the
/// source, so this lists the passes faster.
static Compilation withoutSource(Compilation Run, const std::string &Source) {
  dropOptions(
      Run.Words, "-fmodule-file=",
      "-include -include-pch -imacros -main-file-name -split-dwarf-file");
  // An empty file is not a valid precompiled module.
  if (auto Language = std::ranges::find(Run.Words, "-x");
      Run.Words.end() - Language > 1 &&
      isOneOf(Language[1], "pcm ast precompiled-header"))
    Language[1] = "c++";
  std::ranges::replace(Run.Words, Source, std::string("/dev/null"));
  return Run;
}

static std::optional<std::string> ask(const Compilation &Empty,
                                      const std::string &Question) {
  constexpr double Seconds = 60;
  Scratch Work;
  ProcessResult Answer =
      Empty.run(Empty.Action + " -w -o " + shellQuote(Work.path() / "output") +
                    " -mllvm " + Question,
                Seconds, 0);
  return Answer.Status == 0 ? std::optional(Answer.Log) : std::nullopt;
}

/// Drops the pass's parameters, because opt may have options for them instead.
static void addOptimizerPass(std::string_view Text, Names &Passes) {
  std::string Name(Text.substr(0, Text.find('<')));
  if (!Name.empty() &&
      !isOneOf(Name,
               "module cgscc function loop loop-mssa verify print "
               "PrintModulePass BitcodeWriterPass ThinLTOBitcodeWriterPass"))
    Passes.push_back(Name);
}

static Names readOptimizerPasses(const std::string &Printed) {
  Names Passes;
  Names Lines = absl::StrSplit(Printed, '\n');
  for (absl::string_view Text :
       absl::StrSplit(Lines.back(), absl::ByAnyChar(",()")))
    addOptimizerPass(std::string(Text), Passes);
  return Passes;
}

/// Reads the output of -debug-pass=Structure, which indents all passes that
/// run. The lines below a pass that is not a manager are its on-demand
/// analyses.
static Names readCodegenPasses(const std::string &Printed) {
  Names Labels;
  size_t PassIndent = SIZE_MAX;
  std::string List =
      Printed.substr(std::min(Printed.find("Pass Arguments:"), Printed.size()));
  for (absl::string_view Line : absl::StrSplit(List, '\n')) {
    size_t Indent = Line.find_first_not_of(' ');
    if (!absl::StartsWith(Line, "  ") && !Labels.empty())
      break;
    if (!absl::StartsWith(Line, "  ") || Indent > PassIndent)
      continue;
    bool IsManager = absl::EndsWith(Line, " Manager");
    PassIndent = IsManager ? SIZE_MAX : Indent;
    if (!IsManager)
      Labels.emplace_back(absl::StripAsciiWhitespace(Line));
  }
  std::erase(Labels, "Verify generated machine code");
  return Labels;
}

static std::string compareOptimizers(const Names &Clang, const Names &Replay) {
  if (Clang == Replay)
    return "";
  for (const std::string &Pass : Clang)
    if (std::ranges::count(Clang, Pass) > std::ranges::count(Replay, Pass))
      return "only clang runs " + Pass;
  for (const std::string &Pass : Replay)
    if (std::ranges::count(Clang, Pass) < std::ranges::count(Replay, Pass))
      return "clang does not run " + Pass;
  return "clang runs " + *std::ranges::mismatch(Clang, Replay).in1 +
         " in another place";
}

/// clang's list does not tell analyses from passes, so \p Listed has both too.
static std::string compareCodegens(const Names &Clang,
                                   const v1::Report &Listed) {
  Names Replay;
  for (const v1::ListedPass &Pass : Listed.passes()) {
    if (Pass.stage() != v1::TOOL_LLC)
      continue;
    Replay.push_back(Pass.pass_label());
    if (!Pass.is_analysis() && Pass.pass_label() != "Module Verifier" &&
        !std::ranges::count(Clang, Pass.pass_label()))
      return "clang does not run " + Pass.pass_label();
  }
  for (const std::string &Label : Clang)
    if (!std::ranges::count(Replay, Label))
      return "only clang runs " + Label;
  return "";
}

static absl::StatusOr<std::string>
compare(const Compilation &Empty, v1::Request Request, Connection &Service) {
  auto Triple = std::ranges::find(Empty.Words, "-triple");
  std::string Module = "declare void @f()\n";
  if (Empty.Words.end() - Triple > 1)
    Module = "target triple = \"" + Triple[1] + "\"\n" + Module;
  Request.mutable_inquiry()->set_list_passes(true);
  Request.mutable_inquiry()->set_with_analyses(true);
  ASSIGN_OR_RETURN(Connection::Trial Listed, Service.tryOut(Request, &Module));
  if (!Listed.Report.error().empty())
    return "its own passes cannot be listed: " + Listed.Report.error();

  std::optional<std::string> Optimizer =
      ask(Empty, "-print-pipeline-passes 2>/dev/null");
  std::optional<std::string> Codegen =
      Empty.Action.starts_with("-emit-llvm")
          ? ""
          : ask(Empty, "-debug-pass=Structure 2>&1 >/dev/null");
  if (!Optimizer || !Codegen)
    return "clang fails to list its passes";
  Names Replay;
  for (const v1::ListedPass &Pass : Listed.Report.passes())
    if (Pass.stage() == v1::TOOL_OPT)
      addOptimizerPass(Pass.pass(), Replay);
  std::string Difference =
      compareOptimizers(readOptimizerPasses(*Optimizer), Replay);
  if (Difference.empty() && !Codegen->empty())
    Difference = compareCodegens(readCodegenPasses(*Codegen), Listed.Report);
  return escapeIfBinary(Difference);
}

absl::StatusOr<std::string> comparePipelines(const Compilation &Run,
                                             const Draft &Replay,
                                             const InputContext &Context) {
  static Memo Differences;
  Compilation Empty = withoutSource(Run, Replay.Module);
  return Differences.get(shellJoin(Empty.Words), [&]() -> Memo::Answer {
    for (const Draft &Each : Context.forEachLlvm({Replay})) {
      ASSIGN_OR_RETURN(v1::Toolchain Llvm,
                       Context.Service.findToolchain(Each.Request.llvm()));
      if (Llvm.version() != Run.Version || Llvm.engine() == v1::ENGINE_STOCK)
        continue;
      v1::Request Request = Each.complete(Context.Template);
      Request.mutable_module()->clear_name();
      // With this option, LLVM refuses to read a module that is text.
      auto &Arguments = *Request.mutable_arguments();
      Arguments.erase(std::remove(Arguments.begin(), Arguments.end(),
                                  "-discard-value-names"),
                      Arguments.end());
      RETURN_IF_ERROR(Each.uploadSideFiles(Request, Context.Service));
      return compare(Empty, Request, Context.Service);
    }
    // Another version of LLVM has other passes in any case.
    return Replay.Request.origin().untranslated().empty()
               ? ""
               : "it lacks some options";
  });
}

} // namespace passblame
