#include "client/inputs/lit/LitCommands.h"

#include "support/text/ShellLine.h"
#include "support/text/Strings.h"

#include <absl/strings/ascii.h>
#include <algorithm>
#include <filesystem>
#include <map>

namespace passblame {
namespace {

/// Where the content of a pipe or a temporary file comes from.
struct Provenance {
  std::string File;
  std::optional<size_t> Source;
  /// Why it cannot be had, if it cannot.
  std::string Obstacle;
};

class Reader {
public:
  explicit Reader(const std::string &TestPath) : TestPath(TestPath) {}

  void readLine(const std::string &Line) {
    size_t Before = Found.size();
    absl::StatusOr<std::vector<ShellCommand>> Parsed = parseShellLine(Line);
    if (!Parsed.ok())
      return skip(Line, std::string(Parsed.status().message()));
    Provenance Pipe;
    for (ShellCommand &Each : *Parsed) {
      if (!Each.IsPiped)
        Pipe = {.Obstacle = "the command has no input"};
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

  std::vector<LitCommand> Found;

private:
  /// Any other program may change the temporary files that it is given.
  static constexpr const char *Readers =
      "FileCheck cat cmp count diff grep llvm-as llvm-bcanalyzer llvm-dis "
      "llvm-dwarfdump llvm-nm llvm-objdump llvm-readelf llvm-readobj";
  static constexpr const char *SplitFile = "the test needs split-file";

  static std::string unknown(std::string_view Substitution) {
    auto IsInName = [](char C) {
      return absl::ascii_isalnum(C) || C == '_' || C == '{' || C == '}';
    };
    return "unknown substitution " +
           std::string(Substitution.begin(),
                       std::find_if_not(Substitution.begin() + 1,
                                        Substitution.end(), IsInName));
  }

  void skip(const std::string &Text, const std::string &Obstacle) {
    Found.push_back({Text, Obstacle});
  }

  /// Temporary files are never made, so %t stays, as their name. Returns why
  /// it cannot be done, if it cannot.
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
      At += Word[At] == '/';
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

  Provenance provenanceOf(const std::string &Name, const ShellCommand &Of,
                          const Provenance &Pipe) const {
    if (Name == "-")
      return Of.Input.empty() || Of.Input == "-"
                 ? Pipe
                 : provenanceOf(Of.Input, Of, Pipe);
    if (auto Known = Written.find(Name); Known != Written.end())
      return Known->second;
    if (std::error_code Ignored;
        std::filesystem::is_regular_file(Name, Ignored))
      return {.File = Name};
    return {.Obstacle = IsSplit ? SplitFile : "its input is not there"};
  }

  /// Returns what the command writes to standard output.
  Provenance readCommand(ShellCommand &Given, const Provenance &Pipe) {
    std::vector<std::string> &Words = Given.Words;
    std::string Text = shellJoin(Words), Obstacle, Output = "-";
    // On Linux, LLVM's configuration makes it plain llc.
    std::ranges::replace(Words, std::string("%llc_dwarf"), std::string("llc"));
    auto Substitute = [&](std::string &Word) {
      if (std::string Why = substitute(Word); Obstacle.empty())
        Obstacle = Why;
    };
    std::ranges::for_each(Words, Substitute);
    Substitute(Given.Input);
    substitute(Given.Output);
    for (size_t I = 1; I < Words.size(); ++I)
      if (Words[I].starts_with("-o=") || Words[I - 1] == "-o")
        Output = Words[I].substr(Words[I - 1] == "-o" ? 0 : 3);
    if (Output == "-" && !Given.Output.empty())
      Output = Given.Output;

    Provenance Result{.Obstacle = "its input is made by " + Words[0]};
    auto Tool = std::ranges::find_if(Words, [](const std::string &Word) {
      return Word == "opt" || Word == "llc";
    });
    IsSplit |= Words[0] == "split-file";
    if (Words[0] == "not" && Tool != Words.end())
      skip(Text, "the command is expected to fail");
    else if (Words[0] == "env" && Tool != Words.end())
      skip(Text, "the command needs env");
    else if (Tool == Words.begin() && (!Obstacle.empty() || Given.NeedsShell))
      skip(Text, Obstacle.empty() ? "the command needs a shell" : Obstacle);
    else if (Tool == Words.begin())
      Result = readTool(Text, Given, Pipe);
    else if (Obstacle.empty() && (Words[0] == "llvm-as" ||
                                  Words[0] == "llvm-dis" || Words[0] == "cat"))
      passOn(Given, Pipe, Result);
    else if (!isOneOf(Words[Words[0] == "not" && Words.size() > 1], Readers))
      for (const std::string &Word : Words)
        if (Written.contains(Word))
          Written[Word] = Result;
    if (Tool != Words.end() && !Result.Source)
      Result.Obstacle = "the command that makes its input is skipped";

    if (std::ranges::any_of(Words, [](const std::string &Word) {
          return isOneOf(Word, "-disable-output --disable-output "
                               "-filetype=null --filetype=null");
        }))
      Result = {.Obstacle = "the command that makes its input writes nothing"};

    if (Output == "-")
      return Result;
    Written[Output] = Result;
    return {.Obstacle = "the command has no input"};
  }

  /// These change the form of a module, and opt and llc read either.
  void passOn(const ShellCommand &Given, const Provenance &Pipe,
              Provenance &Result) const {
    std::vector<std::string> Inputs;
    for (size_t I = 1; I < Given.Words.size(); ++I)
      if (Given.Words[I] == "-o")
        ++I;
      else if (!Given.Words[I].starts_with("-o="))
        Inputs.push_back(Given.Words[I]);
    if (Inputs.size() <= 1)
      Result = provenanceOf(Inputs.empty() ? "-" : Inputs[0], Given, Pipe);
  }

  Provenance readTool(const std::string &Text, const ShellCommand &Given,
                      const Provenance &Pipe) {
    LitCommand &New = Found.emplace_back(LitCommand{Text});
    absl::StatusOr<PastedCommand> Parsed = parseCommand(Given.Words);
    if (!Parsed.ok()) {
      New.Obstacle = std::string(Parsed.status().message());
      return {};
    }
    PastedCommand &Command = New.Command = *Parsed;
    // A temporary file does not exist, so it may not have passed for the input.
    if (auto Named = std::ranges::find_if(
            Command.Arguments,
            [&](const std::string &Word) { return Written.contains(Word); });
        Named != Command.Arguments.end() && Command.Input == "-" &&
        Given.Input.empty() && !Given.IsPiped) {
      Command.Input = *Named;
      Command.Arguments.erase(Named);
    }
    Provenance From = provenanceOf(Command.Input, Given, Pipe);
    New.Obstacle = From.Obstacle;
    if (!Command.Plugins.empty())
      New.Obstacle = "the command loads a plugin";
    for (const std::string &Word : Command.Arguments)
      if (auto Side = Written.find(Word.substr(Word.find('=') + 1));
          Side != Written.end() && Side->first.starts_with('%'))
        New.Obstacle = "an option names a file that the test makes";
    if (!New.Obstacle.empty())
      return {};

    New.Source = From.Source;
    // The name decides whether llc reads machine IR.
    Command.Input = !From.Source                      ? From.File
                    : Command.Input.ends_with(".mir") ? TestPath + ".out.mir"
                                                      : TestPath + ".out";
    return {.Source = Found.size() - 1};
  }

  const std::string &TestPath;
  std::map<std::string, Provenance> Written;
  bool IsSplit = false;
};

} // namespace

std::vector<LitCommand> findLitCommands(std::span<const std::string> RunLines,
                                        const std::string &TestPath) {
  Reader Lines(TestPath);
  for (const std::string &Line : RunLines)
    Lines.readLine(Line);
  return std::move(Lines.Found);
}

} // namespace passblame
