#include "pipelines/blame/Symptom.h"

#include "support/Findings.h"
#include "support/Sha256.h"
#include "support/text/EnumNames.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>
#include <algorithm>
#include <regex>

namespace passblame {

/// The regular expression library recurses once for each character.
static std::string firstLine(const std::string &Text) {
  constexpr size_t MaxSize = 300;
  std::string Line = Text.substr(0, std::min(Text.find('\n'), MaxSize));
  std::erase_if(Line, [](char C) { return !absl::ascii_isprint(C); });
  return Line;
}

static std::string withoutParticulars(const std::string &Line) {
  // What follows the operation are its operands.
  static const std::regex Selection(
      R"(^(Cannot select:) (?:\S+ \S+ = |intrinsic %)([\w:.]+).*)"),
      Instruction(R"(^((?:cannot|unable to) [a-z ]+:).*?\b(G_\w+).*)"),
      Function(R"( \(?in function:? .*)"),
      Name(R"((^|[ (\[])('[^']*'|"[^"]*"|[%@$!#]("[^"]*"|[\w.$-]+)))"),
      Number(R"(\b(0x[0-9a-fA-F]*|t?\d+)\b)");
  std::string Text = std::regex_replace(Line, Selection, "$1 $2");
  Text = std::regex_replace(Text, Instruction, "$1 $2");
  Text = std::regex_replace(Text, Function, "");
  return std::regex_replace(std::regex_replace(Text, Name, "$1_"), Number, "N");
}

/// Frames without a symbol are offsets, which move with each build.
static std::string topFrames(const v1::Finding &Finding) {
  constexpr size_t Kept = 2;
  constexpr int Recursion = 4;
  std::vector<std::string> Names;
  for (const std::string &Frame : Finding.stack()) {
    // A stack overflows in any of its functions.
    if (std::ranges::count(Finding.stack(), Frame) >= Recursion)
      return " in a recursion";
    std::string Name = absl::StrReplaceAll(firstLine(Frame),
                                           {{"(anonymous namespace)::", ""}});
    Name = Name.substr(0, Name.find_first_of("(<"));
    if (Name.find("::") != std::string::npos && Names.size() < Kept)
      Names.push_back(Name.substr(Name.rfind(' ') + 1));
  }
  return Names.empty() ? "" : " in " + absl::StrJoin(Names, ", from ");
}

static std::string crashSymptom(const v1::Finding &Finding) {
  const std::string &Message = Finding.message();
  // The file and the line before it move with each version.
  if (size_t At = Message.find("Assertion "); At != std::string::npos)
    return firstLine(Message.substr(At));
  static const std::regex Death(R"((SIG[A-Z]+|exited with status \d+)\)?$)");
  std::string Last = firstLine(Message.substr(Message.rfind('\n') + 1));
  if (std::smatch Match; std::regex_search(Last, Match, Death))
    return Match.str(1) + topFrames(Finding);
  return withoutParticulars(firstLine(Message));
}

std::string groupSymptom(const v1::Finding &Finding) {
  switch (Finding.kind()) {
  case v1::FINDING_KIND_CRASH:
    return crashSymptom(Finding);
  case v1::FINDING_KIND_VERIFIER:
  case v1::FINDING_KIND_MACHINE_VERIFIER:
    return withoutParticulars(firstLine(Finding.message()));
  case v1::FINDING_KIND_DEBUG_LOSS:
  case v1::FINDING_KIND_METADATA_LOSS:
    return firstLine(Finding.message());
  default:
    return Finding.caused_by_cfi() ? "caused by CFI" : "";
  }
}

std::string groupId(const v1::Finding &Finding) {
  constexpr size_t Digits = 12;
  // Versions of LLVM differ in the case and the hyphens of a name.
  std::string Pass = absl::AsciiStrToLower(passName(Finding));
  std::erase_if(Pass, [](char C) { return !absl::ascii_isalnum(C); });
  return Sha256()
      .add(spell(comparableKind(Finding)) + "\n" + Pass + "\n" +
           groupSymptom(Finding))
      .hex()
      .substr(0, Digits);
}

} // namespace passblame
