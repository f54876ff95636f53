#include "support/text/ShellLine.h"

#include <absl/strings/ascii.h>

namespace passblame {
namespace {

class Parser {
public:
  explicit Parser(std::string_view Line) : Rest(Line) {}

  absl::StatusOr<std::vector<ShellCommand>> parse() {
    while (skipSpace(), !Rest.empty()) {
      if (take("<") || take("0<")) {
        ASSIGN_OR_RETURN(All.back().Input, word());
      } else if (take("2>&1") || take("1>&2") || take(">&2")) {
        continue;
      } else if (take("2>>") || take("2>")) {
        RETURN_IF_ERROR(word().status());
      } else if (take("&>") || take(">&") || take("1>") || take(">>") ||
                 take(">")) {
        ASSIGN_OR_RETURN(All.back().Output, word());
      } else if (take("&&") || take("||") || take(";") || take("&")) {
        All.emplace_back();
      } else if (take("|&") || take("|")) {
        All.push_back({.IsPiped = true});
      } else {
        ASSIGN_OR_RETURN(std::string Word, word());
        All.back().Words.push_back(std::move(Word));
      }
    }
    std::erase_if(All, [](const auto &Each) { return Each.Words.empty(); });
    return std::move(All);
  }

  absl::StatusOr<std::vector<std::string>> split() {
    Operators = "";
    std::vector<std::string> Words;
    while (skipSpace(), !Rest.empty()) {
      ASSIGN_OR_RETURN(Words.emplace_back(), word());
    }
    return Words;
  }

private:
  static bool isIn(char C, std::string_view Set) {
    return Set.find(C) != std::string_view::npos;
  }

  bool take(std::string_view Token) {
    if (!Rest.starts_with(Token))
      return false;
    Rest.remove_prefix(Token.size());
    return true;
  }

  void skipSpace() {
    while (Rest.starts_with("\\\n") || Rest.starts_with("\\\r\n") ||
           (!Rest.empty() && absl::ascii_isspace(Rest[0])))
      Rest.remove_prefix(1);
  }

  absl::StatusOr<std::string> word() {
    skipSpace();
    if (Rest.empty() || isIn(Rest[0], Operators))
      return absl::InvalidArgumentError("a redirection names no file");
    std::string Word;
    char Quote = 0;
    for (; !Rest.empty(); Rest.remove_prefix(1)) {
      char C = Rest[0];
      if (!Quote && (absl::ascii_isspace(C) || isIn(C, Operators)))
        break;
      if (Quote ? C == Quote : isIn(C, "'\"")) {
        Quote = Quote ? '\0' : C;
        continue;
      }
      // A backslash at the end of a line joins it to the next.
      if (Quote != '\'' && Rest.starts_with("\\\n")) {
        Rest.remove_prefix(1);
        continue;
      }
      if (C == '\\' && Quote != '\'' && Rest.size() > 1 &&
          (!Quote || isIn(Rest[1], "\"\\$`")))
        Rest.remove_prefix(1);
      else if (Quote != '\'' && isIn(C, "$`"))
        All.back().NeedsShell = true;
      Word += Rest[0];
    }
    if (Quote)
      return absl::InvalidArgumentError("a quote is not closed");
    return Word;
  }

  std::string_view Operators = "|&;<>";
  std::string_view Rest;
  std::vector<ShellCommand> All{1};
};

} // namespace

absl::StatusOr<std::vector<ShellCommand>>
parseShellLine(std::string_view Line) {
  return Parser(Line).parse();
}

absl::StatusOr<std::vector<std::string>> splitWords(std::string_view Line) {
  return Parser(Line).split();
}

bool isOneOf(const std::string &Word, std::string_view List) {
  return Word.find(' ') == std::string::npos &&
         (" " + std::string(List) + " ").find(" " + Word + " ") !=
             std::string::npos;
}

} // namespace passblame
