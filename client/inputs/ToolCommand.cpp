#include "client/inputs/ToolCommand.h"

#include "client/base/Files.h"

#include <absl/strings/str_split.h>
#include <algorithm>
#include <filesystem>
#include <regex>
#include <set>
#include <unistd.h>

namespace passblame {

namespace fs = std::filesystem;

static bool isOption(const std::string &Word) {
  return Word.size() > 1 && Word[0] == '-';
}

static bool exists(const std::string &Path) {
  std::error_code Ignored;
  return fs::exists(Path, Ignored);
}

static absl::Status readTool(const std::string &Word, PastedCommand &Command) {
  std::string Name = fs::path(Word).filename();
  static const std::regex Tool(R"((opt|llc)(-(\d+))?(\.exe)?)");
  std::smatch Match;
  if (!std::regex_match(Name, Match, Tool))
    return absl::InvalidArgumentError(
        "the command after -- has to be opt, llc or clang, not '" + Word + "'" +
        (Word.find(' ') == std::string::npos ? "" : "; leave out the quotes"));
  Command.Tool = Match[1] == "opt" ? v1::TOOL_OPT : v1::TOOL_LLC;
  Command.Llvm = Match[3];
  return absl::OkStatus();
}

/// Only LLVM knows which of its thousands of options take the next word, so
/// this rates how much a word looks like the input. Zero rules it out.
static int inputRating(const std::string &Previous, const std::string &Word) {
  if (isOption(Word) || Word.size() > PATH_MAX)
    return 0;
  static const std::regex NeverValued("--?(S|O.|f|disable-(output|verify))");
  static const std::regex Valued("--?(p|x|I|M|passes.*|m(triple|arch|cpu|attr)|"
                                 "filetype|run-pass|.*-file)");
  if (!isOption(Previous) || Previous.find('=') != std::string::npos ||
      std::regex_match(Previous, NeverValued))
    return 3;
  if (std::regex_match(Previous, Valued))
    return 0;
  if (Word == "-" || Word.ends_with(".ll") || Word.ends_with(".bc") ||
      Word.ends_with(".mir"))
    return 2;
  return exists(Word) ? 1 : 0;
}

static absl::Status takeInput(PastedCommand &Command) {
  std::vector<std::string> &Words = Command.Arguments;
  auto Input = Words.end();
  int Best = 0;
  for (auto Word = Words.begin(); Word != Words.end(); ++Word) {
    int Rating = inputRating(Word == Words.begin() ? "" : Word[-1], *Word);
    if (Rating == 3 && Best == 3)
      return absl::InvalidArgumentError("the command has two inputs, '" +
                                        *Input + "' and '" + *Word + "'");
    if (Rating > 0 && Rating >= Best) {
      Best = Rating;
      Input = Word;
    }
  }
  if (Input != Words.end()) {
    Command.Input = *Input;
    Words.erase(Input);
  }
  return absl::OkStatus();
}

absl::StatusOr<PastedCommand> parseCommand(std::span<const std::string> Words) {
  if (Words.empty())
    return absl::InvalidArgumentError("no command follows --");
  PastedCommand Command;
  RETURN_IF_ERROR(readTool(Words[0], Command));

  static const std::regex FileOption("--?(o|load|load-pass-plugin)(=(.*))?");
  for (size_t I = 1; I < Words.size(); ++I) {
    // A command copied from a file with CRLF line ends.
    std::string Word = Words[I].substr(0, Words[I].find_last_not_of('\r') + 1);
    if (Word.starts_with('@') && exists(Word.substr(1)))
      return absl::InvalidArgumentError(
          "response files are not read; paste the content of " +
          Word.substr(1));
    std::smatch Match;
    // The regular expression library recurses once for each character.
    if (Word.size() > PATH_MAX || !std::regex_match(Word, Match, FileOption)) {
      if (!Word.empty() && Word != "--")
        Command.Arguments.push_back(Word);
      continue;
    }
    if (!Match[2].matched && ++I == Words.size())
      return absl::InvalidArgumentError(Word + " needs a file");
    if (Match[1] != "o")
      Command.Plugins.push_back(Match[2].matched ? Match[3] : Words[I]);
  }
  RETURN_IF_ERROR(takeInput(Command));
  return Command;
}

absl::StatusOr<std::string> PastedCommand::read(const std::string &Name) const {
  if (auto Found = Captured.find(Name); Found != Captured.end())
    return Found->second;
  if (Name == "-" && isatty(STDIN_FILENO))
    return absl::InvalidArgumentError(
        "no input is named, and standard input is a terminal");
  return readContent(Name == "-" ? Name : (Folder / Name).string());
}

void PastedCommand::retarget(const std::string &Triple) {
  static const std::set<std::string> Replaced{"-march", "--march", "-mtriple",
                                              "--mtriple"};
  for (auto Word = Arguments.begin(); Word != Arguments.end();) {
    std::string Name = Word->substr(0, Word->find('='));
    if (!Replaced.contains(Name))
      ++Word;
    else if (Name == *Word && Word + 1 != Arguments.end())
      Word = Arguments.erase(Word, Word + 2);
    else
      Word = Arguments.erase(Word);
  }
  Arguments.push_back("-mtriple=" + Triple);
}

std::vector<std::string> namedFiles(std::span<const std::string> Arguments,
                                    const fs::path &Folder) {
  std::set<std::string> Found;
  for (const std::string &Word : Arguments) {
    // A path may be all of a word, its value, or a parameter in a pipeline.
    std::vector<std::string> Parts =
        absl::StrSplit(Word, absl::ByAnyChar("=,;<>()"));
    Parts.push_back(Word.substr(Word.find('=') + 1));
    for (const std::string &Part : Parts) {
      std::error_code Ignored;
      // A bare name, such as a pass's, is a file only by coincidence.
      bool LooksLikePath = Part.find_first_of("./") != std::string::npos ||
                           Word.find("file=") != std::string::npos;
      if (LooksLikePath && fs::is_regular_file(Folder / Part, Ignored))
        Found.insert(Part);
    }
  }
  return {Found.begin(), Found.end()};
}

} // namespace passblame
