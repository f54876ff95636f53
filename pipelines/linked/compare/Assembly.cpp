#include "pipelines/linked/compare/Assembly.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/MC/MCAsmInfo.h"

using namespace llvm;

namespace passblame {
namespace {

struct Line {
  StringRef Text;
  StringRef Function;
  /// The temporary symbol that this line defines, if any.
  StringRef Defined;
};

} // namespace

static bool isSymbolCharacter(char C) {
  return isAlnum(C) || C == '_' || C == '.' || C == '$' || C == '%';
}

static StringRef firstWord(StringRef Text) { return Text.take_until(isSpace); }

static bool switchesSection(StringRef Directive) {
  return is_contained({".section", ".text", ".data", ".bss", ".csect",
                       ".dwsect", ".toc", ".rodata"},
                      Directive);
}

static bool isDebugSection(StringRef Switch) {
  StringRef Directive = firstWord(Switch);
  StringRef Name = Switch.substr(Directive.size()).ltrim(" \t\"");
  // WebAssembly's list of producers names the debug info's source language.
  return Directive == ".dwsect" ||
         any_of(std::array{".debug_", ".debug$", "__DWARF,", ".apple_", ".BTF",
                           ".custom_section..debug_",
                           ".custom_section.producers"},
                [&](StringRef Prefix) { return Name.starts_with(Prefix); });
}

static bool isDebugDirective(StringRef Directive) {
  return Directive == ".loc" || Directive == ".loc_label" ||
         Directive == ".file" || Directive == ".pseudoprobe" ||
         Directive.starts_with(".cfi_") || Directive.starts_with(".cv_");
}

/// MIPS writes `.insn` in a block that is empty, even of debug instructions.
/// The directive emits nothing.
static bool marksEmptyBlock(StringRef Line) { return Line == ".insn"; }

static bool isPrivate(StringRef Symbol, const MCAsmInfo &Syntax) {
  return Symbol.starts_with(Syntax.getPrivateGlobalPrefix()) ||
         Symbol.starts_with(Syntax.getPrivateLabelPrefix());
}

/// Returns whether \p Text means the same in any section. The printer may write
/// such a line while a debug section is still the current one.
static bool ignoresSection(StringRef Text, const MCAsmInfo &Syntax) {
  StringRef Directive = firstWord(Text);
  // A debug section's own labels are private, or named like the section.
  if (Directive.ends_with(":"))
    return !isPrivate(Directive, Syntax) && !Directive.starts_with(".");
  if (!Directive.starts_with("."))
    return false;
  for (const char *Data :
       {Syntax.getData8bitsDirective(), Syntax.getData16bitsDirective(),
        Syntax.getData32bitsDirective(), Syntax.getData64bitsDirective(),
        Syntax.getAsciiDirective(), Syntax.getAscizDirective(),
        Syntax.getZeroDirective()})
    if (Data && Directive.starts_with(firstWord(StringRef(Data).trim())))
      return false;
  return !is_contained({".uleb128", ".sleb128", ".p2align", ".align", ".balign",
                        ".fill", ".string", ".secrel32", ".secidx",
                        ".dtpreldword", ".dtprelword"},
                       Directive);
}

/// Calls \p Visit with each symbol of \p Text and the text before it.
static StringRef forEachSymbol(StringRef Text,
                               function_ref<void(StringRef, StringRef)> Visit) {
  while (true) {
    StringRef Gap = Text.take_until(isSymbolCharacter);
    if (Gap.size() == Text.size())
      return Gap;
    StringRef Symbol = Text.substr(Gap.size()).take_while(isSymbolCharacter);
    Visit(Gap, Symbol);
    Text = Text.substr(Gap.size() + Symbol.size());
  }
}

/// Some assembly is in SSA form, as in `%12 = OpLoad ...`.
static bool isResultId(StringRef Symbol) {
  return Symbol.consume_front("%") && all_of(Symbol, isDigit);
}

/// The temporary symbol that \p Text defines, by a label or an assignment.
static StringRef definedTemporary(StringRef Text, const MCAsmInfo &Syntax) {
  bool IsAssignment = Text.consume_front(".set ");
  StringRef Symbol = Text.take_while(isSymbolCharacter);
  StringRef Rest = Text.substr(Symbol.size());
  bool IsTemporary = isResultId(Symbol) || isPrivate(Symbol, Syntax);
  bool IsNumbered = !Symbol.empty() && isDigit(Symbol.back());
  bool IsDefinition = IsAssignment || Rest == ":" || Rest.starts_with(" = ");
  return IsTemporary && IsNumbered && IsDefinition ? Symbol : "";
}

/// The printer puts white space on both sides of a comment marker. The same
/// characters inside a string do not start a comment.
static StringRef withoutComment(StringRef Text, StringRef Marker) {
  bool InString = false;
  for (size_t I = 0; I < Text.size(); ++I) {
    if (Text[I] == '"') {
      InString = !InString;
    } else if (InString) {
      if (Text[I] == '\\')
        ++I;
    } else if (isSpace(Text[I])) {
      StringRef Rest = Text.substr(I + 1);
      if (Rest.consume_front(Marker) && Rest.starts_with(" "))
        return Text.take_front(I);
    }
  }
  return Text;
}

static std::vector<Line> codeAndData(StringRef Text,
                                     ArrayRef<AssemblyPart> Parts,
                                     const MCAsmInfo &Syntax) {
  std::vector<Line> Kept;
  bool InDebugSection = false;
  // A section switch is kept only once something is emitted into the section.
  StringRef Section, WrittenSection;
  for (StringRef Raw : split(Text, '\n')) {
    size_t Offset = Raw.data() - Text.data();
    while (!Parts.empty() && Parts.front().End <= Offset)
      Parts = Parts.drop_front();
    StringRef Function;
    if (!Parts.empty() && Parts.front().Begin <= Offset)
      Function = Parts.front().Function;

    StringRef Content = withoutComment(Raw, Syntax.getCommentString()).trim();
    StringRef Directive = firstWord(Content);
    if (Content.empty() || Content.starts_with(Syntax.getCommentString()) ||
        isDebugDirective(Directive) || marksEmptyBlock(Content))
      continue;
    if (switchesSection(Directive)) {
      InDebugSection = isDebugSection(Content);
      Section = Content;
      continue;
    }
    StringRef Defined = definedTemporary(Content, Syntax);
    bool IsTemporary = !Defined.empty();
    bool EmitsData = !IsTemporary && !ignoresSection(Content, Syntax);
    if (InDebugSection && (EmitsData || IsTemporary))
      continue;
    if (EmitsData && Section != WrittenSection) {
      Kept.push_back({Section, Function});
      WrittenSection = Section;
    }
    // PTX announces its debug sections in the header.
    if (Directive == ".target")
      Content.consume_back(", debug");
    Kept.push_back({Content, Function, Defined});
  }
  return Kept;
}

/// Returns whether any definition was dropped, which can leave others unused.
static bool dropUnusedTemporaries(std::vector<Line> &Lines) {
  StringSet<> Used;
  for (const Line &Each : Lines)
    forEachSymbol(Each.Text, [&](StringRef, StringRef Symbol) {
      if (Symbol != Each.Defined && isDigit(Symbol.back()))
        Used.insert(Symbol);
    });
  return std::erase_if(Lines, [&](const Line &Each) {
    return !Each.Defined.empty() && !isResultId(Each.Defined) &&
           !Used.contains(Each.Defined);
  });
}

Assembly canonicalize(StringRef Text, ArrayRef<AssemblyPart> Parts,
                      const MCAsmInfo &Syntax) {
  std::vector<Line> Lines = codeAndData(Text, Parts, Syntax);
  while (dropUnusedTemporaries(Lines))
    ;

  // A label gets its number within the function that defines it, so that one
  // function's difference does not spread to the next.
  StringMap<std::pair<std::string, StringRef>> Renamed;
  StringMap<unsigned> Counts;
  for (const Line &Each : Lines) {
    // Outside functions, a suffix after a dot comes from a name in the IR.
    StringRef Stem = Each.Defined.rtrim("0123456789_");
    if (Each.Defined.empty() || (Each.Function.empty() && Stem.ends_with(".")))
      continue;
    unsigned Number = Counts[(Stem + " " + Each.Function).str()]++;
    Renamed[Each.Defined] = {(Stem + "_" + Twine(Number)).str(), Each.Function};
  }

  Assembly Result{{"", ""}};
  for (const Line &Each : Lines) {
    std::string &Out = Result[Each.Function.str()];
    Out += Each.Text.ends_with(":") ? "" : "  ";
    Out += forEachSymbol(Each.Text, [&](StringRef Gap, StringRef Symbol) {
      Out += Gap;
      auto Label = Renamed.find(Symbol);
      if (Label == Renamed.end()) {
        Out += Symbol;
        return;
      }
      const auto &[Name, DefiningFunction] = Label->second;
      Out += DefiningFunction == Each.Function
                 ? Name
                 : (Name + "@" + DefiningFunction).str();
    });
    Out += '\n';
  }
  return Result;
}

} // namespace passblame
