#include "support/text/Strings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/escaping.h>
#include <absl/strings/str_replace.h>
#include <algorithm>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <re2/re2.h>

namespace passblame {

/// Returns the length of the control character that starts \p Text, or zero.
static size_t controlLength(std::string_view Text) {
  auto IsIn = [&](std::string_view First, std::string_view Last) {
    std::string_view Start = Text.substr(0, First.size());
    return First <= Start && Start <= Last;
  };
  if (absl::ascii_iscntrl(Text[0]))
    return Text[0] == '\n' || Text[0] == '\t' ? 0 : 1;
  // Terminals obey U+0080 to U+009F too.
  if (IsIn("\xC2\x80", "\xC2\x9F"))
    return 2;
  // These break a line, or reorder it.
  // NOLINTBEGIN(misc-misleading-bidirectional)
  if (IsIn("\xE2\x80\xA8", "\xE2\x80\xAE") ||
      IsIn("\xE2\x81\xA6", "\xE2\x81\xA9"))
    return 3;
  // NOLINTEND(misc-misleading-bidirectional)
  return 0;
}

std::string escapeControls(std::string_view Text) {
  std::string Safe;
  while (!Text.empty()) {
    size_t Length = controlLength(Text);
    if (Length == 0)
      Safe += Text[0];
    for (unsigned char Byte : Text.substr(0, Length))
      Safe += fmt::format("\\{:02X}", Byte);
    Text.remove_prefix(std::max<size_t>(Length, 1));
  }
  return Safe;
}

std::string oneLine(std::string_view Text) {
  return absl::StrReplaceAll(escapeControls(Text), {{"\n", "\\0A"}});
}

bool isBitcode(std::string_view Content) {
  return Content.starts_with("BC\xC0\xDE") || Content.starts_with("\xDE\xC0");
}

std::string shellQuote(const std::string &Word) {
  auto IsPlain = [](unsigned char C) {
    return std::isalnum(C) ||
           std::string_view("_-+=/.,:@%").find(static_cast<char>(C)) !=
               std::string::npos;
  };
  if (!Word.empty() && std::ranges::all_of(Word, IsPlain))
    return Word;
  // The name of an option reads better outside the quotes.
  size_t Bare = Word.starts_with('-') ? Word.find('=') + 1 : 0;
  if (!std::ranges::all_of(Word.substr(0, Bare), IsPlain))
    Bare = 0;
  return Word.substr(0, Bare) + "'" +
         absl::StrReplaceAll(Word.substr(Bare), {{"'", R"('\'')"}}) + "'";
}

std::string shellJoin(const std::vector<std::string> &Words) {
  std::string Line;
  for (const std::string &Word : Words)
    Line += (Line.empty() ? "" : " ") + shellQuote(Word);
  return Line;
}

std::string urlEncode(std::string_view Text, std::string_view Kept) {
  std::string Safe;
  for (char C : Text) {
    bool IsUnreserved =
        absl::ascii_isalnum(C) || C == '-' || C == '_' || C == '.';
    if (IsUnreserved || Kept.find(C) != Kept.npos)
      Safe += C;
    else
      Safe += fmt::format("%{:02X}", static_cast<unsigned char>(C));
  }
  return Safe;
}

std::string join(std::vector<std::string> Parts, std::string_view Glue) {
  std::erase(Parts, "");
  return fmt::format("{}", fmt::join(Parts, Glue));
}

std::string shortened(std::string Text, size_t Max) {
  if (Text.size() <= Max)
    return Text;
  // Cut between characters, not inside one.
  size_t End = Max - 3;
  while (End > 0 && (Text[End] & 0xC0) == 0x80)
    --End;
  return Text.replace(End, std::string::npos, "...");
}

std::string markdownFence(const std::string &Text, size_t AtLeast) {
  std::string Ticks(AtLeast, '`');
  while (Text.find(Ticks) != std::string::npos)
    Ticks += '`';
  return Ticks;
}

std::string codeBlock(std::string_view Language, const std::string &Text) {
  return fmt::format("{0}{1}\n{2}\n{0}\n", markdownFence(Text, 3), Language,
                     Text.substr(0, Text.find_last_not_of('\n') + 1));
}

std::optional<std::pair<std::string, std::string>>
splitLabel(const std::string &Label) {
  size_t Equals = Label.find('=');
  if (Equals == 0 || Equals == std::string::npos)
    return std::nullopt;
  return std::pair(Label.substr(0, Equals), Label.substr(Equals + 1));
}

std::string count(size_t Number, std::string_view One, std::string_view Many) {
  return fmt::format("{} {}", Number, Number == 1 ? One : Many);
}

std::string escapeIfBinary(const std::string &Text) {
  // RE2's own UTF-8 mode lets surrogates and overlong forms through.
  static const RE2 Utf8(
      R"((?:[\x00-\x7F]|(?:[\xC2-\xDF]|\xE0[\xA0-\xBF]|\xED[\x80-\x9F]|)"
      R"((?:[\xE1-\xEC\xEE\xEF]|\xF0[\x90-\xBF]|[\xF1-\xF3][\x80-\xBF]|)"
      R"(\xF4[\x80-\x8F])[\x80-\xBF])[\x80-\xBF])*)",
      RE2::Latin1);
  return RE2::FullMatch(Text, Utf8) ? Text : absl::CHexEscape(Text);
}

} // namespace passblame
