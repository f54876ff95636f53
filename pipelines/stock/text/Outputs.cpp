#include "pipelines/blame/Assembly.h"
#include "pipelines/stock/text/Code.h"
#include "support/text/Strings.h"
#include "support/text/Views.h"

#include <re2/re2.h>

namespace passblame {

static constexpr std::string_view BeginMark = " -- Begin function ",
                                  EndMark = " -- End function";

/// The linked engine asks the target. Here the text has to tell, and it has to
/// tell the same with and without debug info. So this takes every target's
/// prefixes.
static AssemblySyntax guessSyntax(std::string_view Text) {
  AssemblySyntax Syntax{
      "#", {".L", "L", "$"}, {".byte",  ".short", ".hword", ".half",  ".word",
                              ".long",  ".quad",  ".xword", ".dword", ".2byte",
                              ".4byte", ".8byte", ".vbyte", ".int",   ".b8",
                              ".b16",   ".b32",   ".b64",   ".ascii", ".asciz",
                              ".zero",  ".space", ".skip"}};
  if (contains(Text, BeginMark)) {
    std::string_view Before = before(Text, BeginMark);
    Syntax.Comment = Before.substr(Before.find_last_of(" \t\n") + 1);
  }
  return Syntax;
}

static std::vector<AssemblyPart> findFunctions(std::string_view Text) {
  std::vector<AssemblyPart> Parts;
  for (size_t At = 0; (At = Text.find(BeginMark, At)) != Text.npos;) {
    std::string Name(before(Text.substr(At + BeginMark.size()), "\n"));
    size_t Begin = Text.rfind('\n', At) + 1;
    At = std::min(Text.find(EndMark, At), Text.find(BeginMark, At + 1));
    Parts.push_back({escapeIfBinary(Name), Begin, std::min(At, Text.size())});
  }
  return Parts;
}

CodeMap readAssembly(std::string_view Original) {
  // ThinLTO renames symbols by the hash of their module, debug info included.
  static const RE2 ModuleHash(R"(\.llvm\.\d+)", RE2::Latin1);
  std::string Text(Original);
  RE2::GlobalReplace(&Text, ModuleHash, ".llvm");

  CodeMap All;
  for (auto &[Name, Part] :
       canonicalize(Text, findFunctions(Text), guessSyntax(Text))) {
    All[Name].Hash = hashOf(Part);
    All[Name].Text = std::move(Part);
  }
  return All;
}

/// Before instruction selection, a file of machine IR only wraps the IR.
static CodeMap readMachineIRFile(std::string_view Text) {
  if (CodeMap Selected = readMachineCode(Text); !Selected.empty())
    return Selected;
  std::string Module;
  for (std::string_view Line : split(before(after(Text, "\n"), "\n...")))
    if (consume(Line, "  "))
      Module.append(Line).push_back('\n');
  return readIR(Module);
}

CodeMap readOutput(std::string_view Text) {
  if (Text.starts_with("; ModuleID"))
    return readIR(Text);
  return Text.starts_with("---") ? readMachineIRFile(Text) : readAssembly(Text);
}

} // namespace passblame
