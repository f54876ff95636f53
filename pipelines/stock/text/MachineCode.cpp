#include "pipelines/stock/text/Code.h"
#include "pipelines/stock/text/Tokens.h"
#include "support/text/Strings.h"

namespace passblame {

/// Flags say what is known about the code, and are not the code.
static bool isFlag(std::string_view Word) {
  return isAnyOf(Word, {"killed", "dead", "renamable", "internal", "debug-use",
                        "frame-setup", "frame-destroy", "nofpexcept", "nsw",
                        "nuw", "exact", "disjoint", "nomerge"});
}

/// Returns \p Line without its slot index, memory operands, debug location and
/// comment. Empty if it is no part of the code.
static std::string_view codeOf(std::string_view Line) {
  if (isDigit(Line[0]))
    Line = after(Line, "\t");
  for (std::string_view Mark : {";", " :: ", " debug-instr-number ",
                                " debug-location ", " heap-alloc-marker "})
    Line = before(Line, Mark);
  Line = trimmed(Line, " \t,{");
  if (startsWithAny(Line, {"DBG_", "liveins:"}) ||
      contains(Line, "CFI_INSTRUCTION"))
    return "";
  return Line;
}

/// Of a block, a stack slot or a label, the name or number that may differ.
static std::string_view withoutName(std::string_view Token) {
  if (startsWithAny(Token, {"bb.", "%stack."}))
    return Token.substr(0, Token.find('.', Token.find('.') + 1));
  if (startsWithAny(Token, {"%ir-block.", "%ir."}) || isNumbered(Token, '!'))
    return Token.substr(0, 1);
  return Token;
}

static Code readBody(std::string_view Body, bool HasFailedSelection) {
  Code Result{HasFailedSelection ? "FailedISel\n" : ""};
  std::string Hashed = Result.Text;
  Numbering Numbers;
  bool IsInBlocks = false;
  for (std::string_view Raw : split(Body)) {
    std::string_view Line = codeOf(Raw);
    IsInBlocks |= Line.starts_with("bb.");
    if (!IsInBlocks || Line.empty())
      continue;
    Result.Text += Line.starts_with("bb.") ? "" : "  ";
    for (bool IsSymbol = false; !Line.empty();) {
      std::string_view Token = withoutName(takeToken(Line));
      if (isFlag(Token) && consume(Line, " "))
        continue;
      Result.Text += Token;
      bool IsLabel = IsSymbol && Token != " ";
      IsSymbol = Token == "mcsymbol" || (IsSymbol && !IsLabel);
      if (isNumbered(Token, '%') || IsLabel || Token.starts_with("bb."))
        Hashed += Numbers(Token);
      else if (Token.starts_with("%bb."))
        Hashed += Numbers(Token.substr(1));
      else
        Hashed += Token;
    }
    Result.Text += '\n';
    Hashed += '\n';
  }
  Result.Hash = IsInBlocks ? hashOf(Hashed) : 0;
  return Result;
}

CodeMap readMachineCode(std::string_view Text) {
  CodeMap All;
  auto Add = [&](std::string_view Name, std::string_view Body, bool HasFailed) {
    // Before instruction selection, a function has no blocks.
    if (Code Read = readBody(Body, HasFailed); Read.Hash)
      All[escapeIfBinary(std::string(Name))] = std::move(Read);
  };
  for (std::string_view Rest = Text;
       !(Rest = after(Rest, "# Machine code for function ")).empty();) {
    std::string_view Title = before(Rest, "\n");
    Add(Title.substr(0, Title.rfind(": ")),
        before(after(Rest, "\n"), "# End machine code"),
        contains(Title, "FailedISel"));
  }
  for (std::string_view Rest = Text;
       !(Rest = after(Rest, "\nname: ")).empty();) {
    std::string_view Function = before(Rest, "\n...");
    Add(trimmed(before(Function, "\n"), " '\""), after(Function, "\nbody:"),
        contains(before(after(Function, "\nfailedISel:"), "\n"), "true"));
  }
  return All;
}

} // namespace passblame
