#include "client/inputs/lit/LitCommands.h"

#include "client/inputs/ToolCommand.h"
#include "support/text/ShellLine.h"
#include "support/text/Strings.h"

#include <absl/strings/ascii.h>
#include <algorithm>
#include <filesystem>
#include <map>

namespace passblame {
namespace {

/// Where the content of a pipe or a temporary file comes from.
struct DataSource {
  std::string File;
  std::optional<size_t> Source;
  /// If the content is not available, this says why.
  std::string SkipReason;
};

class Reader {
public:
  explicit Reader(const std::string &TestPath) : TestPath(TestPath) {}

  void readLine(const std::string &Line) {
    size_t Before = Found.size();
    absl::StatusOr<std::vector<ShellCommand>> Parsed = parseShellLine(Line);
    if (!Parsed.ok())
      return skip(Line, std::string(Parsed.status().message()));
    DataSource Pipe;
    for (ShellCommand &Each : *Parsed) {
      if (!Each.IsPiped)
        Pipe = {.SkipReason = "the command has no input"};
      Pipe = readCommand(Each, Pipe);
    }
    if (Found.size() > Before)
      return;
    if (Line.starts_with('%'))
      skip(Line, unknown(Line));
    else
      skip(Line, Line.find("split-file") != std::string::npos
                     ? SplitFile
                     : "the line runs neither opt nor llc");
  }

  std::vector<Draft> Found;

private:
  /// These programs do not change their files. Any other program may.
  static constexpr const char *Readers =
      "FileCheck cat cmp count diff grep llvm-as llvm-bcanalyzer llvm-dis "
      "llvm-dwarfdump llvm-nm llvm-objdump llvm-readelf llvm-readobj";
  static constexpr const char *SplitFile = "the test needs split-file";

  static bool onlyReads(const std::vector<std::string> &Words) {
    bool IsNegated = Words[0] == "not" && Words.size() > 1;
    return isOneOf(IsNegated ? Words[1] : Words[0], Readers);
  }

  static std::string unknown(std::string_view Substitution) {
    auto IsInName = [](char C) {
      return absl::ascii_isalnum(C) || C == '_' || C == '{' || C == '}';
    };
    return "unknown substitution " +
           std::string(Substitution.begin(),
                       std::find_if_not(Substitution.begin() + 1,
                                        Substitution.end(), IsInName));
  }

  void skip(const std::string &Text, const std::string &SkipReason) {
    Found.push_back(Draft::unchecked(v1::VERDICT_SKIPPED, SkipReason, Text));
  }

  /// Applies lit's substitutions to \p Word, and returns an error message or an
  /// empty string. Temporary files are never made, so %t stays as their name.
  std::string substitute(std::string &Word) const {
    std::string Folder = std::filesystem::path(TestPath).parent_path();
    std::string Done;
    for (size_t At = 0; At < Word.size(); ++At) {
      if (Word[At] != '%' || At + 1 == Word.size()) {
        Done += Word[At];
        continue;
      }
      size_t Start = At++;
      // %/s is %s with forward slashes.
      if (Word[At] == '/')
        ++At;
      char Letter = Word[At];
      bool IsAlone = Letter && !absl::ascii_isalpha(Word[At + 1]);
      if (Letter == '%' || Letter == 't' || Letter == 'T')
        Done += Letter == '%' ? "%" : std::string{'%', Letter};
      else if (IsAlone && Letter == 's')
        Done += TestPath.starts_with('-') ? "./" + TestPath : TestPath;
      else if (IsAlone && (Letter == 'S' || Letter == 'p'))
        Done += Folder.empty() ? "." : Folder;
      else
        return unknown(Word.substr(Start));
      // %triple is not %t and "riple".
      if (std::string_view(Word).substr(Start).starts_with("%triple"))
        return unknown(Word.substr(Start));
    }
    Word = Done;
    return "";
  }

  DataSource sourceOf(const std::string &Name, const ShellCommand &Of,
                      const DataSource &Pipe) const {
    if (Name == "-")
      return Of.Input.empty() || Of.Input == "-" ? Pipe
                                                 : sourceOf(Of.Input, Of, Pipe);
    if (auto Known = Written.find(Name); Known != Written.end())
      return Known->second;
    if (std::error_code Ignored;
        std::filesystem::is_regular_file(Name, Ignored))
      return {.File = Name};
    return {.SkipReason = IsSplit ? SplitFile : "its input is not there"};
  }

  /// Returns the file that \p Command writes, or "-" for a pipe.
  static std::string outputOf(const ShellCommand &Command) {
    const std::vector<std::string> &Words = Command.Words;
    std::string Output = "-";
    for (size_t I = 1; I < Words.size(); ++I)
      if (Words[I - 1] == "-o")
        Output = Words[I];
      else if (Words[I].starts_with("-o="))
        Output = Words[I].substr(3);
    return Output == "-" && !Command.Output.empty() ? Command.Output : Output;
  }

  /// Returns what the command writes to standard output.
  DataSource readCommand(ShellCommand &Command, const DataSource &Pipe) {
    std::vector<std::string> &Words = Command.Words;
    std::string Text = shellJoin(Words), SkipReason;
    // On Linux, LLVM's configuration makes it plain llc.
    std::ranges::replace(Words, std::string("%llc_dwarf"), std::string("llc"));
    auto Substitute = [&](std::string &Word) {
      if (std::string Why = substitute(Word); SkipReason.empty())
        SkipReason = Why;
    };
    std::ranges::for_each(Words, Substitute);
    Substitute(Command.Input);
    substitute(Command.Output);
    std::string Output = outputOf(Command);

    DataSource Result{.SkipReason = "its input is made by " + Words[0]};
    auto Tool = std::ranges::find_if(Words, [](const std::string &Word) {
      return Word == "opt" || Word == "llc";
    });
    IsSplit |= Words[0] == "split-file";
    if (Words[0] == "not" && Tool != Words.end())
      skip(Text, "the command is expected to fail");
    else if (Words[0] == "env" && Tool != Words.end())
      skip(Text, "the command needs env");
    else if (Tool == Words.begin() &&
             (!SkipReason.empty() || Command.NeedsShell))
      skip(Text, SkipReason.empty() ? "the command needs a shell" : SkipReason);
    else if (Tool == Words.begin())
      Result = readTool(Text, Command, Pipe);
    else if (SkipReason.empty() &&
             (Words[0] == "llvm-as" || Words[0] == "llvm-dis" ||
              Words[0] == "cat"))
      passOn(Command, Pipe, Result);
    else if (!onlyReads(Words))
      for (const std::string &Word : Words)
        if (Written.contains(Word))
          Written[Word] = Result;
    if (Tool != Words.end() && !Result.Source)
      Result.SkipReason = "the command that makes its input is skipped";

    if (std::ranges::any_of(Words, [](const std::string &Word) {
          return isOneOf(Word, "-disable-output --disable-output "
                               "-filetype=null --filetype=null");
        }))
      Result = {.SkipReason =
                    "the command that makes its input writes nothing"};

    if (Output == "-")
      return Result;
    Written[Output] = Result;
    return {.SkipReason = "the command has no input"};
  }

  /// llvm-as, llvm-dis and cat change only the form of a module. Since opt and
  /// llc read either form, the output of these stands for their input.
  void passOn(const ShellCommand &Command, const DataSource &Pipe,
              DataSource &Result) const {
    std::vector<std::string> Inputs;
    for (size_t I = 1; I < Command.Words.size(); ++I)
      if (Command.Words[I] == "-o")
        ++I;
      else if (!Command.Words[I].starts_with("-o="))
        Inputs.push_back(Command.Words[I]);
    if (Inputs.size() <= 1)
      Result = sourceOf(Inputs.empty() ? "-" : Inputs[0], Command, Pipe);
  }

  DataSource readTool(const std::string &Text, const ShellCommand &Command,
                      const DataSource &Pipe) {
    absl::StatusOr<Draft> Tool = parseToolCommand(Command.Words);
    if (!Tool.ok()) {
      skip(Text, std::string(Tool.status().message()));
      return {};
    }
    // A temporary file does not exist, so the parser may have missed that it is
    // the input.
    auto &Arguments = *Tool->Request.mutable_arguments();
    auto Temporary = std::find_if(
        Arguments.begin(), Arguments.end(),
        [&](const std::string &Word) { return Written.contains(Word); });
    bool HasInput =
        Tool->Module != "-" || !Command.Input.empty() || Command.IsPiped;
    if (Temporary != Arguments.end() && !HasInput) {
      Tool->Module = *Temporary;
      Arguments.erase(Temporary);
    }

    DataSource From = sourceOf(Tool->Module, Command, Pipe);
    std::string SkipReason = From.SkipReason;
    if (!Tool->Request.plugins().empty())
      SkipReason = "the command loads a plugin";
    for (const std::string &Word : Arguments)
      if (std::string Value = Word.substr(Word.find('=') + 1);
          Value.starts_with('%') && Written.contains(Value))
        SkipReason = "an option names a file that the test makes";
    if (!SkipReason.empty()) {
      skip(Text, SkipReason);
      return {};
    }

    // The module's name decides whether llc reads machine IR.
    std::string Suffix = Tool->Module.ends_with(".mir") ? ".out.mir" : ".out";
    Tool->Module = From.Source ? TestPath + Suffix : From.File;
    Tool->Source = From.Source;
    Tool->CommandLine = Text;
    Found.push_back(*std::move(Tool));
    return {.Source = Found.size() - 1};
  }

  const std::string &TestPath;
  std::map<std::string, DataSource> Written;
  bool IsSplit = false;
};

} // namespace

std::vector<Draft> findLitCommands(std::span<const std::string> RunLines,
                                   const std::string &TestPath) {
  Reader Lines(TestPath);
  for (const std::string &Line : RunLines)
    Lines.readLine(Line);
  return std::move(Lines.Found);
}

} // namespace passblame
