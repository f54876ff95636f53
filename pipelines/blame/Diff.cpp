#include "pipelines/blame/Diff.h"

#include "pipelines/blame/Align.h"
#include "pipelines/linked/Text.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace passblame {

static constexpr size_t Context = 2;
static constexpr unsigned MaxLines = 60;

/// Hashes a line without the numbers that follow a character of \p Sigils.
static uint64_t key(StringRef Line, StringRef Sigils) {
  std::string Kept;
  // An unnamed block's label has no sigil.
  bool InNumber = Sigils.contains('%');
  // Debug info uses up the numbers of temporary labels.
  bool IgnoresLabels = !Sigils.empty() && Line.contains("<mcsymbol ");
  for (char C : Line) {
    if (InNumber && isDigit(C))
      continue;
    Kept += C;
    InNumber = Sigils.contains(C) || (IgnoresLabels && Kept.ends_with("tmp"));
  }
  return xxh3_64bits(Kept);
}

static std::string unified(StringRef OldText, StringRef NewText,
                           StringRef Sigils) {
  auto Read = [&](StringRef Text, SmallVectorImpl<StringRef> &Lines) {
    Text.split(Lines, '\n', -1, /*KeepEmpty=*/false);
    std::vector<uint64_t> Keys;
    for (StringRef Line : Lines)
      Keys.push_back(key(Line, Sigils));
    return Keys;
  };
  SmallVector<StringRef> Old, New;
  std::vector<Side> Steps = align(Read(OldText, Old), Read(NewText, New));
  auto IsChange = [](Side Step) { return Step != Side::Both; };
  // Removals read best before the additions that replace them.
  for (auto It = Steps.begin(); It != Steps.end();) {
    auto End = std::find_if_not(It, Steps.end(), IsChange);
    std::sort(It, End);
    It = std::find_if(End, Steps.end(), IsChange);
  }

  std::string Out;
  bool InHunk = false;
  size_t OldLine = 0, NewLine = 0;
  for (auto [Index, Step] : enumerate(Steps)) {
    size_t First = Index - std::min(Index, Context);
    bool IsShown = any_of(ArrayRef(Steps).drop_front(First).take_front(
                              Index - First + Context + 1),
                          IsChange);
    if (IsShown && !InHunk)
      Out +=
          "@@ -" + utostr(OldLine + 1) + " +" + utostr(NewLine + 1) + " @@\n";
    if (IsShown)
      Out += (Step == Side::Left    ? "-" + Old[OldLine]
              : Step == Side::Right ? "+" + New[NewLine]
                                    : " " + New[NewLine])
                 .str() +
             "\n";
    InHunk = IsShown;
    OldLine += Step != Side::Right;
    NewLine += Step != Side::Left;
  }
  return Out;
}

std::string diff(const v1::Listing &Old, const v1::Listing &New) {
  for (const auto &[Sigils, InDetails] : {std::pair{"%!#", false},
                                          {"!#", false},
                                          {"!#", true},
                                          {"", false},
                                          {"", true}}) {
    std::string Found = InDetails
                            ? unified(Old.details(), New.details(), Sigils)
                            : unified(Old.text(), New.text(), Sigils);
    if (!Found.empty())
      return excerpt(Found, MaxLines);
  }
  return "";
}

} // namespace passblame
