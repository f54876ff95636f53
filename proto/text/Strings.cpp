#include "proto/text/Strings.h"

#include <absl/strings/ascii.h>
#include <absl/strings/str_replace.h>
#include <algorithm>
#include <fmt/format.h>

namespace passblame {

std::string visible(std::string_view Text) {
  std::string Safe;
  for (unsigned char C : Text)
    if (std::iscntrl(C) && C != '\n' && C != '\t')
      Safe += fmt::format("\\{:02X}", C);
    else
      Safe += static_cast<char>(C);
  return Safe;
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

std::string encoded(std::string_view Text, std::string_view Kept) {
  std::string Safe;
  for (char C : Text)
    Safe += absl::ascii_isalnum(C) || C == '-' || C == '_' || C == '.' ||
                    Kept.find(C) != Kept.npos
                ? std::string{C}
                : fmt::format("%{:02X}", static_cast<unsigned char>(C));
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

std::string fence(const std::string &Text, size_t AtLeast) {
  std::string Ticks(AtLeast, '`');
  while (Text.find(Ticks) != std::string::npos)
    Ticks += '`';
  return Ticks;
}

std::string codeBlock(std::string_view Language, const std::string &Text) {
  return fmt::format("{0}{1}\n{2}\n{0}\n", fence(Text, 3), Language,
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

} // namespace passblame
