#include "client/inputs/ToolCommand.h"

#include "client/inputs/command/ToolchainChoice.h"

#include <climits>
#include <re2/re2.h>

namespace passblame {

namespace fs = std::filesystem;

static bool isOption(const std::string &Word) {
  return Word.size() > 1 && Word[0] == '-';
}

static bool exists(const std::string &Path) {
  std::error_code Ignored;
  return fs::exists(Path, Ignored);
}

static const RE2 &toolName() {
  static const RE2 Name(R"((opt|llc)(?:-(\d+)[\d.]*)?(?:\.exe)?)");
  return Name;
}

static absl::Status readTool(const std::string &Word, v1::Request &Request) {
  std::string Tool;
  if (!RE2::FullMatch(fs::path(Word).filename().string(), toolName(), &Tool,
                      Request.mutable_llvm()))
    return absl::InvalidArgumentError(
        "here the command after -- has to be opt or llc, not '" + Word + "'" +
        (Word.find(' ') == std::string::npos ? "" : "; leave out the quotes"));
  Request.set_tool(Tool == "opt" ? v1::TOOL_OPT : v1::TOOL_LLC);
  return absl::OkStatus();
}

/// Only LLVM knows which of its thousands of options take the next word. So the
/// client rates how much each word looks like the input.
enum class InputRating { Impossible, FileExists, HasModuleName, Certain };

static InputRating rate(const std::string &Previous, const std::string &Word) {
  static const RE2 TakesNoValue("--?(S|O.|f|disable-(output|verify))",
                                RE2::Latin1),
      TakesValue("--?(p|x|I|M|passes.*|m(triple|arch|cpu|attr)|"
                 "filetype|run-pass|.*-file)",
                 RE2::Latin1);
  if (isOption(Word) || Word.size() > PATH_MAX)
    return InputRating::Impossible;
  if (!isOption(Previous) || Previous.find('=') != std::string::npos ||
      RE2::FullMatch(Previous, TakesNoValue))
    return InputRating::Certain;
  if (RE2::FullMatch(Previous, TakesValue))
    return InputRating::Impossible;
  if (Word == "-" || Word.ends_with(".ll") || Word.ends_with(".bc") ||
      Word.ends_with(".mir"))
    return InputRating::HasModuleName;
  return exists(Word) ? InputRating::FileExists : InputRating::Impossible;
}

/// Makes the argument with the best rating the module of \p Command.
static absl::Status takeInput(Draft &Command) {
  auto &Words = *Command.Request.mutable_arguments();
  auto Best = Words.end();
  InputRating BestRating = InputRating::Impossible;
  for (auto Word = Words.begin(); Word != Words.end(); ++Word) {
    InputRating Rating = rate(Word == Words.begin() ? "" : Word[-1], *Word);
    if (Rating == InputRating::Certain && BestRating == Rating)
      return absl::InvalidArgumentError("the command has two inputs, '" +
                                        *Best + "' and '" + *Word + "'");
    if (Rating != InputRating::Impossible && Rating >= BestRating) {
      BestRating = Rating;
      Best = Word;
    }
  }
  if (Best != Words.end()) {
    Command.Module = *Best;
    Words.erase(Best);
  }
  return absl::OkStatus();
}

absl::StatusOr<Draft> parseToolCommand(std::span<const std::string> Words) {
  if (Words.empty())
    return absl::InvalidArgumentError("no command follows --");
  Draft Command;
  RETURN_IF_ERROR(readTool(Words[0], Command.Request));

  static const RE2 FileOption("--?(o|load|load-pass-plugin)(=.*)?",
                              RE2::Latin1);
  for (size_t I = 1; I < Words.size(); ++I) {
    std::string Word = withoutCarriageReturn(Words[I]);
    if (Word.starts_with('@') && exists(Word.substr(1)))
      return absl::InvalidArgumentError(
          "response files are not read; paste the content of " +
          Word.substr(1));
    std::string Name, Joined;
    if (!RE2::FullMatch(Word, FileOption, &Name, &Joined)) {
      if (!Word.empty() && Word != "--")
        Command.Request.add_arguments(Word);
      continue;
    }
    if (Joined.empty() && I + 1 == Words.size())
      return absl::InvalidArgumentError(Word + " needs a file");
    std::string File = Joined.empty() ? Words[++I] : Joined.substr(1);
    if (Name != "o")
      Command.Request.add_plugins(File);
  }
  RETURN_IF_ERROR(takeInput(Command));
  return Command;
}

absl::StatusOr<Draft> draftToolCommand(std::span<const std::string> Words,
                                       const InputContext &Context) {
  ASSIGN_OR_RETURN(Launch Launcher, readLaunch(Words));
  ASSIGN_OR_RETURN(Draft Command, parseToolCommand(Launcher.Words));
  Command.Folder = Launcher.Folder;
  if (Context.Llvms.empty()) {
    ASSIGN_OR_RETURN(*Command.Request.mutable_llvm(),
                     toolchainFor(Launcher.Words[0], Launcher,
                                  Command.Request.llvm(), Context.Service));
  }
  return Command;
}

static bool isToolCommand(const UserInput &In, const InputContext &) {
  return RE2::FullMatch(programName(In), toolName());
}

static Drafts readToolCommand(const UserInput &In,
                              const InputContext &Context) {
  ASSIGN_OR_RETURN(Draft Command, draftToolCommand(*In.Command, Context));
  return Context.forEachLlvm(Context.forEachTarget({Command}));
}

const InputKind ToolCommand{isToolCommand, readToolCommand};

} // namespace passblame
