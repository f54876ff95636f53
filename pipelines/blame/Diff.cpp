#include "pipelines/blame/Diff.h"

#include "pipelines/blame/Align.h"

#include <algorithm>
#include <fmt/format.h>
#include <span>

namespace passblame {

static constexpr size_t ContextLines = 2;
static constexpr size_t MaxBytes = size_t{4} << 20;

static bool contains(std::string_view Text, auto Part) {
  return Text.find(Part) != std::string_view::npos;
}

/// Hashes a line without the numbers that follow a character of \p Sigils.
static uint64_t hashLine(std::string_view Line, std::string_view Sigils) {
  std::string Kept;
  // An unnamed block's label has no sigil.
  bool InNumber = contains(Sigils, '%');
  // Debug info uses up the numbers of temporary labels.
  bool IgnoresLabels = !Sigils.empty() && contains(Line, "<mcsymbol ");
  for (char C : Line) {
    if (InNumber && C >= '0' && C <= '9')
      continue;
    Kept += C;
    InNumber = contains(Sigils, C) || (IgnoresLabels && Kept.ends_with("tmp"));
  }
  return std::hash<std::string>()(Kept);
}

namespace {

/// The lines of a text that are not empty.
struct Lines {
  Lines(std::string_view Text, std::string_view Sigils) {
    while (!Text.empty()) {
      std::string_view Line = Text.substr(0, Text.find('\n'));
      Text.remove_prefix(std::min(Line.size() + 1, Text.size()));
      if (Line.empty())
        continue;
      Texts.push_back(Line);
      Hashes.push_back(hashLine(Line, Sigils));
    }
  }

  std::vector<std::string_view> Texts;
  std::vector<uint64_t> Hashes;
};

} // namespace

static bool isChange(Side Step) { return Step != Side::Both; }

static bool isNearChange(std::span<const Side> Steps, size_t Index) {
  size_t First = Index - std::min(Index, ContextLines);
  size_t End = std::min(Index + ContextLines + 1, Steps.size());
  return std::ranges::any_of(Steps.subspan(First, End - First), isChange);
}

static std::string unified(const Lines &Old, const Lines &New) {
  std::vector<Side> Steps = align(Old.Hashes, New.Hashes);
  // Removals read best before the additions that replace them.
  for (auto It = Steps.begin(); It != Steps.end();) {
    auto End = std::find_if_not(It, Steps.end(), isChange);
    std::sort(It, End);
    It = std::find_if(End, Steps.end(), isChange);
  }

  std::string Out;
  bool InHunk = false;
  size_t OldLine = 0, NewLine = 0;
  for (size_t Index = 0; Index < Steps.size(); ++Index) {
    Side Step = Steps[Index];
    bool IsShown = isNearChange(Steps, Index);
    if (IsShown && !InHunk)
      Out += fmt::format("@@ -{} +{} @@\n", OldLine + 1, NewLine + 1);
    InHunk = IsShown;

    if (Step == Side::Left)
      Out += fmt::format("-{}\n", Old.Texts[OldLine]);
    else if (Step == Side::Right)
      Out += fmt::format("+{}\n", New.Texts[NewLine]);
    else if (IsShown)
      Out += fmt::format(" {}\n", New.Texts[NewLine]);

    if (Step != Side::Right)
      ++OldLine;
    if (Step != Side::Left)
      ++NewLine;
  }
  return Out;
}

std::string diff(const v1::Listing &Old, const v1::Listing &New) {
  // From the most lenient comparison to the strictest.
  struct Attempt {
    const std::string &Old, &New;
    std::string_view Sigils;
  };
  for (Attempt Next : {Attempt{Old.text(), New.text(), "%!#"},
                       {Old.text(), New.text(), "!#"},
                       {Old.details(), New.details(), "!#"},
                       {Old.text(), New.text(), ""},
                       {Old.details(), New.details(), ""}}) {
    std::string Found =
        unified({Next.Old, Next.Sigils}, {Next.New, Next.Sigils});
    if (Found.size() > MaxBytes)
      return Found.substr(0, Found.rfind('\n', MaxBytes) + 1) + "...";
    if (!Found.empty())
      return Found.substr(0, Found.find_last_not_of(" \t\n") + 1);
  }
  return "";
}

} // namespace passblame
