// Steps through the text of IR and of machine IR.

#ifndef PASSBLAME_PIPELINES_STOCK_TEXT_TOKENS_H
#define PASSBLAME_PIPELINES_STOCK_TEXT_TOKENS_H

#include "support/text/Views.h"

#include <string>
#include <unordered_map>

namespace passblame {

inline bool isDigit(char C) { return C >= '0' && C <= '9'; }

inline bool isNameCharacter(char C) {
  return std::isalnum(static_cast<unsigned char>(C)) ||
         contains("_.$-", {&C, 1});
}

/// Takes the next token off \p Text: a string, a word, a name with its sign
/// such as %x, @"a b" or !12, or else one character.
inline std::string_view takeToken(std::string_view &Text) {
  size_t End = contains("%@!#", Text.substr(0, 1)) ? 1 : 0;
  if (End < Text.size() && Text[End] == '"')
    End = std::min(Text.find('"', End + 1), Text.size() - 1) + 1;
  else
    while (End < Text.size() && isNameCharacter(Text[End]))
      ++End;
  std::string_view Token = Text.substr(0, std::max<size_t>(End, 1));
  Text.remove_prefix(Token.size());
  return Token;
}

/// Such as !12 or #3.
inline bool isNumbered(std::string_view Token, char Sign) {
  return Token.size() > 1 && Token[0] == Sign && isDigit(Token[1]);
}

/// Numbers names in the order in which they first appear.
class Numbering {
public:
  std::string operator()(std::string_view Name) {
    auto Entry = Numbers.try_emplace(Name, Numbers.size()).first;
    return "%" + std::to_string(Entry->second);
  }

private:
  std::unordered_map<std::string_view, size_t> Numbers;
};

} // namespace passblame

#endif
