#include "pipelines/blame/Assembly.h"

#include "support/text/Views.h"

#include <cctype>
#include <unordered_map>
#include <unordered_set>

namespace passblame {
namespace {

struct Line {
  std::string_view Text;
  std::string_view Function;
  /// The temporary symbol that this line defines, if any.
  std::string_view Defined;
};

} // namespace

static bool isDigit(char C) { return C >= '0' && C <= '9'; }
static bool isSpace(char C) { return C == ' ' || C == '\t'; }

static bool isSymbolCharacter(char C) {
  return std::isalnum(static_cast<unsigned char>(C)) || C == '_' || C == '.' ||
         C == '$' || C == '%';
}

static std::string_view firstWord(std::string_view Text) {
  return Text.substr(0, Text.find_first_of(" \t"));
}

static std::string_view leadingSymbol(std::string_view Text) {
  return {Text.begin(), std::ranges::find_if_not(Text, isSymbolCharacter)};
}

static bool switchesSection(std::string_view Directive) {
  return isAnyOf(Directive, {".section", ".text", ".data", ".bss", ".csect",
                             ".dwsect", ".toc", ".rodata"});
}

static bool isDebugSection(std::string_view Switch) {
  std::string_view Directive = firstWord(Switch);
  std::string_view Name = trimmed(Switch.substr(Directive.size()), " \t\"");
  // WebAssembly's list of producers names the debug info's source language.
  return Directive == ".dwsect" ||
         startsWithAny(Name, {".debug_", ".debug$", "__DWARF,", ".apple_",
                              ".BTF", ".custom_section..debug_",
                              ".custom_section.producers"});
}

static bool isDebugDirective(std::string_view Directive) {
  return Directive == ".loc" || Directive == ".loc_label" ||
         Directive == ".file" || Directive == ".pseudoprobe" ||
         Directive.starts_with(".cfi_") || Directive.starts_with(".cv_");
}

/// MIPS writes `.insn` in a block that is empty, even of debug instructions.
/// The directive emits nothing.
static bool marksEmptyBlock(std::string_view Line) { return Line == ".insn"; }

static bool isPrivate(std::string_view Symbol, const AssemblySyntax &Syntax) {
  return std::ranges::any_of(Syntax.PrivatePrefixes, [&](const auto &Prefix) {
    return Symbol.starts_with(Prefix);
  });
}

/// Returns whether \p Text means the same in any section. The printer may write
/// such a line while a debug section is still the current one.
static bool ignoresSection(std::string_view Text,
                           const AssemblySyntax &Syntax) {
  std::string_view Directive = firstWord(Text);
  // A debug section's own labels are private, or named like the section.
  if (Directive.ends_with(":"))
    return !isPrivate(Directive, Syntax) && !Directive.starts_with(".");
  if (!Directive.starts_with("."))
    return false;
  for (const std::string &Data : Syntax.DataDirectives)
    if (Directive.starts_with(Data))
      return false;
  return !isAnyOf(Directive, {".uleb128", ".sleb128", ".p2align", ".align",
                              ".balign", ".fill", ".string", ".secrel32",
                              ".secidx", ".dtpreldword", ".dtprelword"});
}

/// Calls \p Visit with each symbol of \p Text and the text before it.
static std::string_view forEachSymbol(std::string_view Text,
                                      const auto &Visit) {
  while (true) {
    std::string_view Gap(Text.begin(),
                         std::ranges::find_if(Text, isSymbolCharacter));
    if (Gap.size() == Text.size())
      return Gap;
    std::string_view Symbol = leadingSymbol(Text.substr(Gap.size()));
    Visit(Gap, Symbol);
    Text = Text.substr(Gap.size() + Symbol.size());
  }
}

/// Some assembly is in SSA form, as in `%12 = OpLoad ...`.
static bool isResultId(std::string_view Symbol) {
  return consume(Symbol, "%") && std::ranges::all_of(Symbol, isDigit);
}

/// The temporary symbol that \p Text defines, by a label or an assignment.
static std::string_view definedTemporary(std::string_view Text,
                                         const AssemblySyntax &Syntax) {
  bool IsAssignment = consume(Text, ".set ");
  std::string_view Symbol = leadingSymbol(Text);
  std::string_view Rest = Text.substr(Symbol.size());
  bool IsTemporary = isResultId(Symbol) || isPrivate(Symbol, Syntax);
  bool IsNumbered = !Symbol.empty() && isDigit(Symbol.back());
  bool IsDefinition = IsAssignment || Rest == ":" || Rest.starts_with(" = ");
  return IsTemporary && IsNumbered && IsDefinition ? Symbol : "";
}

/// The printer puts white space on both sides of a comment marker. The same
/// characters inside a string do not start a comment.
static std::string_view withoutComment(std::string_view Text,
                                       std::string_view Marker) {
  bool InString = false;
  for (size_t I = 0; I < Text.size(); ++I) {
    if (Text[I] == '"') {
      InString = !InString;
    } else if (InString) {
      if (Text[I] == '\\')
        ++I;
    } else if (isSpace(Text[I])) {
      std::string_view Rest = Text.substr(I + 1);
      if (consume(Rest, Marker) && Rest.starts_with(" "))
        return Text.substr(0, I);
    }
  }
  return Text;
}

static std::vector<Line> codeAndData(std::string_view Text,
                                     std::span<const AssemblyPart> Parts,
                                     const AssemblySyntax &Syntax) {
  std::vector<Line> Kept;
  bool InDebugSection = false;
  // A section switch is kept only once something is emitted into the section.
  std::string_view Section, WrittenSection;
  for (std::string_view Raw : split(Text)) {
    size_t Offset = Raw.data() - Text.data();
    while (!Parts.empty() && Parts.front().End <= Offset)
      Parts = Parts.subspan(1);
    std::string_view Function;
    if (!Parts.empty() && Parts.front().Begin <= Offset)
      Function = Parts.front().Function;

    std::string_view Content = trimmed(withoutComment(Raw, Syntax.Comment));
    std::string_view Directive = firstWord(Content);
    if (Content.empty() || Content.starts_with(Syntax.Comment) ||
        isDebugDirective(Directive) || marksEmptyBlock(Content))
      continue;
    if (switchesSection(Directive)) {
      InDebugSection = isDebugSection(Content);
      Section = Content;
      continue;
    }
    std::string_view Defined = definedTemporary(Content, Syntax);
    bool IsTemporary = !Defined.empty();
    bool EmitsData = !IsTemporary && !ignoresSection(Content, Syntax);
    // An assignment, such as that of an alias, belongs to no section.
    if (InDebugSection &&
        (EmitsData || (IsTemporary && Content.ends_with(":"))))
      continue;
    if (EmitsData && Section != WrittenSection) {
      Kept.push_back({Section, Function});
      WrittenSection = Section;
    }
    // PTX announces its debug sections in the header.
    if (Directive == ".target")
      Content = before(Content, ", debug");
    Kept.push_back({Content, Function, Defined});
  }
  return Kept;
}

/// Returns whether any definition was dropped, which can leave others unused.
static bool dropUnusedTemporaries(std::vector<Line> &Lines) {
  std::unordered_set<std::string_view> Used;
  for (const Line &Each : Lines)
    forEachSymbol(Each.Text, [&](std::string_view, std::string_view Symbol) {
      if (Symbol != Each.Defined && isDigit(Symbol.back()))
        Used.insert(Symbol);
    });
  return std::erase_if(Lines, [&](const Line &Each) {
    return !Each.Defined.empty() && !isResultId(Each.Defined) &&
           !Used.contains(Each.Defined);
  });
}

Assembly canonicalize(std::string_view Text,
                      std::span<const AssemblyPart> Parts,
                      const AssemblySyntax &Syntax) {
  std::vector<Line> Lines = codeAndData(Text, Parts, Syntax);
  while (dropUnusedTemporaries(Lines))
    ;

  // A label gets its number within the function that defines it, so that one
  // function's difference does not spread to the next.
  std::unordered_map<std::string_view, std::pair<std::string, std::string_view>>
      Renamed;
  std::map<std::pair<std::string_view, std::string_view>, unsigned> Counts;
  for (const Line &Each : Lines) {
    // Outside functions, a suffix after a dot comes from a name in the IR.
    std::string_view Stem = Each.Defined.substr(
        0, Each.Defined.find_last_not_of("0123456789_") + 1);
    if (Each.Defined.empty() || (Each.Function.empty() && Stem.ends_with(".")))
      continue;
    unsigned Number = Counts[{Stem, Each.Function}]++;
    Renamed[Each.Defined] = {std::string(Stem) + "_" + std::to_string(Number),
                             Each.Function};
  }

  Assembly Result{{"", ""}};
  for (const Line &Each : Lines) {
    std::string &Out = Result[std::string(Each.Function)];
    Out += Each.Text.ends_with(":") ? "" : "  ";
    Out += forEachSymbol(
        Each.Text, [&](std::string_view Gap, std::string_view Symbol) {
          Out += Gap;
          auto Label = Renamed.find(Symbol);
          if (Label == Renamed.end()) {
            Out += Symbol;
            return;
          }
          const auto &[Name, DefiningFunction] = Label->second;
          Out += DefiningFunction == Each.Function
                     ? Name
                     : Name + "@" + std::string(DefiningFunction);
        });
    Out += '\n';
  }
  return Result;
}

} // namespace passblame
