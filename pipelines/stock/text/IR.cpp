#include "pipelines/stock/text/Code.h"
#include "pipelines/stock/text/Tokens.h"
#include "support/text/Strings.h"

#include <charconv>
#include <utility>

namespace passblame {

/// The name behind a token such as @f or @"a\22b".
static std::string nameOf(std::string_view Token) {
  std::string Name;
  for (Token = trimmed(Token.substr(1), "\""); !Token.empty();) {
    unsigned char Byte = Token[0];
    bool IsEscape = Byte == '\\' && Token.size() >= 3 && Token[1] != '\\';
    if (IsEscape)
      std::from_chars(&Token[1], &Token[1] + 2, Byte, 16);
    Name.push_back(static_cast<char>(Byte));
    if (!consume(Token, "\\\\"))
      Token.remove_prefix(IsEscape ? 3 : 1);
  }
  return escapeIfBinary(Name);
}

/// Of the function that \p Line declares or defines.
static std::string functionOf(std::string_view Line) {
  while (!Line.empty())
    if (std::string_view Token = takeToken(Line); Token.starts_with('@'))
      return nameOf(Token);
  return "";
}

std::map<std::string, std::string_view> splitFunctions(std::string_view Text) {
  std::map<std::string, std::string_view> Functions;
  while (!Text.empty()) {
    if (!Text.starts_with("define ")) {
      Text = after(Text, "\n");
      continue;
    }
    Functions[functionOf(before(Text, "\n"))] = before(Text, "\n}\n");
    Text = after(Text, "\n}\n");
  }
  return Functions;
}

namespace {

/// Attributes and metadata are numbered through the whole module, debug info
/// included. This puts their content in the place of those numbers. A dump of
/// a function lacks that content, and gets nothing in its place.
class Reader {
public:
  explicit Reader(std::string_view Module) {
    for (std::string_view Line : split(Module))
      if (consume(Line, "attributes ") || isNumbered(Line, '!'))
        Definitions[before(Line, " = ")] = after(Line, " = ");
  }

  Code read(std::string_view Text) {
    Code Result;
    std::string Hashed;
    Numbering Locals;
    bool IsAtEntry = false;
    for (std::string_view Line : split(Text)) {
      std::string_view Start = trimmed(Line);
      if (startsWithAny(Start, {";", "#dbg_", "uselistorder"}) ||
          contains(Start, "call void @llvm.dbg."))
        continue;
      bool IsLabel = !contains(" @$", Line.substr(0, 1)) &&
                     !startsWithAny(Line, {"define ", "declare ", "module "});
      // The first block has a label only if it has a name.
      if (std::exchange(IsAtEntry, Line.starts_with("define ")) && IsLabel)
        continue;
      for (std::string_view Token : tokensOf(Line)) {
        Result.Text += Token;
        if (std::exchange(IsLabel, false))
          Hashed += Locals(Token);
        else if (Token.starts_with('%'))
          Hashed += Locals(Token.substr(1));
        else
          Hashed += Token;
        if (Token.starts_with('@'))
          Result.References.insert(nameOf(Token));
      }
      Result.Text += '\n';
      Hashed += '\n';
    }
    Result.Hash = hashOf(Hashed);
    return Result;
  }

private:
  std::vector<std::string_view> tokensOf(std::string_view Line) {
    std::vector<std::string_view> Tokens;
    auto TrimEnd = [&](std::string_view Characters) {
      while (!Tokens.empty() && contains(Characters, Tokens.back()))
        Tokens.pop_back();
    };
    while (!Line.empty() && Line[0] != ';') {
      std::string_view Token = takeToken(Line);
      if (isDebugAttachment(Token, Line)) {
        consume(Line, " ");
        takeToken(Line);
        TrimEnd(", ");
      } else if (isNumbered(Token, '!')) {
        Tokens.push_back(contentOf(Token));
      } else if (isNumbered(Token, '#')) {
        TrimEnd(" ");
        if (Definitions.contains(Token))
          Tokens.insert(Tokens.end(), {" ", Definitions.at(Token)});
      } else {
        Tokens.push_back(Token);
      }
    }
    TrimEnd(" ");
    return Tokens;
  }

  /// \p Rest follows \p Kind on its line.
  bool isDebugAttachment(std::string_view Kind, std::string_view Rest) {
    if (!consume(Rest, " ") || Rest.empty())
      return false;
    // With debug info, a loop may have metadata only for its locations.
    if (Kind == "!llvm.loop")
      return isAnyOf(contentOf(takeToken(Rest)), {"!", "distinct!{!}"});
    return isAnyOf(Kind, {"!dbg", "!DIAssignID", "!heapallocsite"});
  }

  /// Without the nodes of debug info, and without commas and spaces.
  std::string_view contentOf(std::string_view Node, unsigned Depth = 0) {
    constexpr unsigned MaxDepth = 100;
    // While a node is being read, this is what stands for it in a cycle.
    auto [Known, IsNew] = Contents.try_emplace(Node, "!");
    if (!IsNew || !Definitions.contains(Node) || Depth == MaxDepth)
      return Known->second;
    std::string Content;
    std::string_view Text = Definitions.at(Node);
    if (startsWithAny(Text, {"!DI", "distinct !DI"}))
      Text = "";
    while (!Text.empty())
      if (std::string_view Token = takeToken(Text); isNumbered(Token, '!'))
        Content += contentOf(Token, Depth + 1);
      else if (Token != "," && Token != " ")
        Content += Token;
    constexpr size_t MaxSize = 60;
    if (Content.size() > MaxSize)
      Content = "!{hash:" + std::to_string(hashOf(Content)) + "}";
    return Known->second = Content;
  }

  std::unordered_map<std::string_view, std::string_view> Definitions;
  std::map<std::string_view, std::string> Contents;
};

} // namespace

CodeMap readIR(std::string_view Text) {
  Reader Module(Text);
  CodeMap All;
  std::set<std::string> Used;
  for (const auto &[Name, Function] : splitFunctions(Text)) {
    All[Name] = Module.read(Function);
    Used.insert(All[Name].References.begin(), All[Name].References.end());
  }
  if (!contains(Text.substr(0, 100), "; ModuleID = "))
    return All;

  std::string Rest;
  for (std::string_view Line : split(Text))
    if (startsWithAny(Line, {"@", "$", "module asm"}) ||
        (Line.starts_with("declare ") && Used.contains(functionOf(Line))))
      Rest.append(Line).push_back('\n');
  All[""] = Module.read(Rest);
  return All;
}

Code readBlocks(std::string_view Text) { return Reader("").read(Text); }

} // namespace passblame
