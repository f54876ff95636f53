// A lit test: the opt and llc commands of its RUN lines.

#include "client/base/Files.h"
#include "client/inputs/Input.h"
#include "client/inputs/lit/LitCommands.h"
#include "client/inputs/lit/LitScript.h"

namespace passblame {

static void addDrafts(const std::string &Path, const CorpusRules::Llvm &Llvm,
                      std::vector<Draft> &All) {
  absl::StatusOr<std::string> Test = readContent(Path);
  if (!Test.ok())
    return All.push_back(Draft::unchecked(v1::VERDICT_INVALID_INPUT,
                                          withoutPath(Test.status())));
  LitScript Script = readLitScript(*Test, Llvm.Toolchain);
  if (isUtf16(*Test))
    All.push_back(Draft::unchecked(v1::VERDICT_INVALID_INPUT,
                                   "it is UTF-16; save it as UTF-8"));
  else if (Script.RunLines.empty())
    All.push_back(
        Draft::unchecked(v1::VERDICT_SKIPPED, "the file has no RUN line"));

  size_t First = All.size();
  for (Draft &Command : findLitCommands(Script.RunLines, Path)) {
    if (!Script.SkipReason.empty())
      Command = Draft::unchecked(v1::VERDICT_SKIPPED, Script.SkipReason,
                                 Command.CommandLine);
    if (Command.Request.tool() == v1::TOOL_OPT)
      Llvm.LegacyFlags.translate(Command.Request);
    Command.Request.set_llvm(Llvm.Toolchain.name());
    if (Command.Source)
      *Command.Source += First;
    All.push_back(std::move(Command));
  }
}

static bool isLitTest(const UserInput &, const InputContext &Context) {
  return Context.Corpus && Context.Corpus->AreLitTests;
}

static Drafts readLitTest(const UserInput &In, const InputContext &Context) {
  std::vector<Draft> All;
  for (const CorpusRules::Llvm &Llvm : Context.Corpus->Llvms)
    addDrafts(In.Files[0], Llvm, All);
  return All;
}

const InputKind LitTest{isLitTest, readLitTest};

} // namespace passblame
