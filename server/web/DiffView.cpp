#include "server/web/DiffView.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_split.h>
#include <algorithm>
#include <re2/re2.h>
#include <sstream>

namespace passblame::web {
namespace {

struct Token {
  std::string Text;
  /// A class of the style sheet, or empty.
  std::string_view Kind;
  bool Differs = false;
};

struct Line {
  unsigned Number;
  std::vector<Token> Tokens;
};

} // namespace

static bool isInWord(char C) {
  return absl::ascii_isalnum(C) || C < 0 ||
         std::string_view("_.-$%@!#").find(C) != std::string::npos;
}

static bool startsComment(std::string_view Text) {
  return Text.starts_with(';') || Text.starts_with("# ") ||
         Text.starts_with("//");
}

static size_t tokenSize(std::string_view Rest) {
  if (startsComment(Rest))
    return Rest.size();
  size_t Size = std::ranges::find_if_not(Rest, isInWord) - Rest.begin();
  if (Size <= 1 && Rest.substr(Size).starts_with('"'))
    return std::min(Rest.find('"', Size + 1), Rest.size() - 1) + 1;
  return std::max<size_t>(Size, 1);
}

/// IR, machine IR and assembly have enough in common for one set of rules.
static std::string_view kindOf(const std::string &Word, bool ExpectsOperation) {
  static const RE2 Number(R"([$#]?-?\d[\w.]*)"),
      Type(R"(i\d+|ptr|void|half|bfloat|float|double|fp128|label)"),
      Flag("renamable|dead|undef|early-clobber|frame-(setup|destroy)|n[su]w|"
           "exact|disjoint|nofpexcept|(must|no)?tail");
  if (startsComment(Word))
    return "note";
  if (RE2::FullMatch(Word, Number))
    return "number";
  switch (Word[0]) {
  case '%':
  case '$':
    return "local";
  case '@':
  case '"':
    return "global";
  case '!':
  case '#':
    return "meta";
  default:
    if (RE2::FullMatch(Word, Type))
      return "type";
    return ExpectsOperation && isInWord(Word[0]) && !RE2::FullMatch(Word, Flag)
               ? "operation"
               : "";
  }
}

static std::vector<Token> tokenize(std::string_view Rest) {
  std::vector<Token> All;
  // The operation follows the results, if there are any.
  size_t Equals = Rest.find(" = ");
  size_t AfterResults =
      Rest.size() - (Equals == std::string::npos ? 0 : Equals);
  for (bool HasOperation = false; !Rest.empty();) {
    std::string Word(Rest.substr(0, tokenSize(Rest)));
    std::string_view Kind =
        kindOf(Word, !HasOperation && Rest.size() <= AfterResults);
    HasOperation |= Kind == "operation";
    Rest.remove_prefix(Word.size());
    All.push_back({std::move(Word), Kind});
  }
  return All;
}

/// Marks what lies between the common start and the common end.
static void markDifference(std::vector<Token> &Old, std::vector<Token> &New) {
  auto IsSame = [](const Token &A, const Token &B) { return A.Text == B.Text; };
  auto [OldStart, NewStart] = std::ranges::mismatch(Old, New, IsSame);
  auto [OldEnd, NewEnd] =
      std::mismatch(Old.rbegin(), std::reverse_iterator(OldStart), New.rbegin(),
                    std::reverse_iterator(NewStart), IsSame);
  auto Mark = [](Token &Each) { Each.Differs = true; };
  std::for_each(OldStart, OldEnd.base(), Mark);
  std::for_each(NewStart, NewEnd.base(), Mark);
}

static Value side(const char *Kind, const std::vector<Line> &Lines, size_t At) {
  if (At >= Lines.size())
    return object({{"side", "absent"}, {"number", false}, {"tokens", {}}});
  return object({{"side", Kind},
                 {"number", Lines[At].Number},
                 {"tokens", list(Lines[At].Tokens, [](const Token &Each) {
                    return object({{"text", Each.Text},
                                   {"kind", std::string(Each.Kind)},
                                   {"differs", Each.Differs}});
                  })}});
}

Value sideBySide(const std::string &Unified) {
  // A worker's diffs are far smaller than this, but an imported one may not be.
  constexpr size_t MaxLines = 200, MaxWidth = 500;
  Value Rows;
  std::vector<Line> Old, New;
  auto Flush = [&](bool IsChange) {
    for (size_t I = 0; I < std::max(Old.size(), New.size()); ++I) {
      if (IsChange && Old.size() == New.size())
        markDifference(Old[I].Tokens, New[I].Tokens);
      Rows.append(object(
          {{"gap", false},
           {"sides",
            list(std::array{side(IsChange ? "old" : "same", Old, I),
                            side(IsChange ? "new" : "copy", New, I)})}}));
    }
    Old.clear();
    New.clear();
  };

  std::vector<std::string> Lines =
      absl::StrSplit(Unified, '\n', absl::SkipEmpty());
  if (Lines.size() > MaxLines) {
    Lines.resize(MaxLines);
    Lines.emplace_back("...");
  }
  unsigned OldNumber = 1, NewNumber = 1;
  for (const std::string &Text : Lines) {
    char Sign = Text[0];
    if (Sign != '-' && Sign != '+')
      Flush(/*IsChange=*/true);
    // This line is a hunk's header, "@@ -OLD +NEW", or else marks a cut.
    if (Sign != '-' && Sign != '+' && Sign != ' ') {
      unsigned LastNumber = OldNumber;
      std::istringstream Header(Text);
      Header.ignore(4) >> OldNumber >> NewNumber;
      // A diff that starts at the guilty change has the earlier ones last.
      const char *Gap = OldNumber < LastNumber ? "earlier in the code" : "…";
      if (Sign != '@' || OldNumber > 1 || Rows.isTrue())
        Rows.append(
            object({{"gap", Sign == '@' ? Gap : "the diff is cut here"}}));
      continue;
    }
    std::vector<Token> Tokens = tokenize(shortened(Text.substr(1), MaxWidth));
    if (Sign != '+')
      Old.push_back({OldNumber++, Tokens});
    if (Sign != '-')
      New.push_back({NewNumber++, Tokens});
    if (Sign == ' ')
      Flush(/*IsChange=*/false);
  }
  Flush(/*IsChange=*/true);
  return Rows;
}

} // namespace passblame::web
