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

/// The same compilation of an empty file. No pipeline depends on the source.
static Compilation withoutSource(Compilation Run, const std::string &Source) {
  dropOptions(
      Run.Words, "-fmodule-file=",
      "-include -include-pch -imacros -main-file-name -split-dwarf-file");
  // An empty file is no precompiled module.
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
  Scratch Own;
  Ending Answer =
      Empty.run(Empty.Action + " -w -o " + shellQuote(Own.path() / "output") +
                    " -mllvm " + Question,
                Seconds, 0);
  return Answer.Status == 0 ? std::optional(Answer.Log) : std::nullopt;
}

/// Without its parameters, for which opt may have options instead.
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

/// From -debug-pass=Structure, which indents all passes that run. Below a pass
/// that is no manager stand the analyses that it asks for as it runs.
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

static std::string compareOptimizers(const Names &Theirs, const Names &Ours) {
  if (Theirs == Ours)
    return "";
  for (const std::string &Pass : Theirs)
    if (std::ranges::count(Theirs, Pass) > std::ranges::count(Ours, Pass))
      return "only clang runs " + Pass;
  for (const std::string &Pass : Ours)
    if (std::ranges::count(Theirs, Pass) < std::ranges::count(Ours, Pass))
      return "clang does not run " + Pass;
  return "clang runs " + *std::ranges::mismatch(Theirs, Ours).in1 +
         " in another place";
}

/// clang's list does not tell analyses from passes, so it takes all of both.
static std::string compareCodegens(const Names &Theirs,
                                   const v1::Report &Listed) {
  Names Ours;
  for (const v1::ListedPass &Pass : Listed.passes()) {
    if (Pass.stage() != v1::TOOL_LLC)
      continue;
    Ours.push_back(Pass.pass_label());
    if (!Pass.is_analysis() && Pass.pass_label() != "Module Verifier" &&
        !std::ranges::count(Theirs, Pass.pass_label()))
      return "clang does not run " + Pass.pass_label();
  }
  for (const std::string &Label : Theirs)
    if (!std::ranges::count(Ours, Label))
      return "only clang runs " + Label;
  return "";
}

static absl::StatusOr<std::string>
compare(const Compilation &Empty, v1::Request Request, Connection &To) {
  auto Triple = std::ranges::find(Empty.Words, "-triple");
  std::string Module = "declare void @f()\n";
  if (Empty.Words.end() - Triple > 1)
    Module = "target triple = \"" + Triple[1] + "\"\n" + Module;
  Request.mutable_inquiry()->set_list_passes(true);
  Request.mutable_inquiry()->set_with_analyses(true);
  ASSIGN_OR_RETURN(Connection::Trial Listed, To.tryOut(Request, &Module));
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
  Names Ours;
  for (const v1::ListedPass &Pass : Listed.Report.passes())
    if (Pass.stage() == v1::TOOL_OPT)
      addOptimizerPass(Pass.pass(), Ours);
  std::string Difference =
      compareOptimizers(readOptimizerPasses(*Optimizer), Ours);
  if (Difference.empty() && !Codegen->empty())
    Difference = compareCodegens(readCodegenPasses(*Codegen), Listed.Report);
  return escapeIfBinary(Difference);
}

absl::StatusOr<std::string> comparePipelines(const Compilation &Run,
                                             const PastedCommand &Replay,
                                             const RequestOptions &Options,
                                             Connection &To) {
  static Memo Differences;
  Compilation Empty = withoutSource(Run, Replay.Input);
  return Differences.get(shellJoin(Empty.Words), [&]() -> Memo::Answer {
    for (const std::string &Name :
         Options.Llvms.empty() ? Names{Replay.Llvm} : Options.Llvms) {
      ASSIGN_OR_RETURN(v1::Toolchain Llvm, To.findToolchain(Name));
      if (Llvm.version() != Run.Version)
        continue;
      // With this, LLVM reads no text.
      PastedCommand Listing{Replay};
      std::erase(Listing.Arguments, "-discard-value-names");
      v1::Request Request = draftRequest(Options, Listing);
      Request.set_llvm(Name);
      Request.mutable_module()->clear_name();
      RETURN_IF_ERROR(provideSideFiles(Replay, Request, To));
      return compare(Empty, Request, To);
    }
    // Another LLVM has other passes in any case.
    return Replay.Origin.untranslated().empty() ? "" : "it lacks some options";
  });
}

} // namespace passblame
