#include "storage/sql/FunctionNames.h"

#include "support/text/Phrases.h"

#include <absl/strings/str_replace.h>
#include <re2/re2.h>
#include <set>

namespace passblame {

/// Returns \p Name with a letter for each character that is inside brackets of
/// any kind, or is a part of an operator's name. The outermost brackets stay.
static std::string outline(const std::string &Name) {
  static const RE2 Operator(
      R"(\b(operator(?:\(\)|\[\]|->\*?|<=>|<<=?|>>=?|[<>]=?| ) ?))",
      RE2::Latin1);
  std::string Text = Name;
  re2::StringPiece Rest = Name, Found;
  while (RE2::FindAndConsume(&Rest, Operator, &Found)) {
    // In operator<<char>, the second bracket starts the template's arguments.
    bool TakesBracket = Found.ends_with("<<") && !Rest.empty() &&
                        Rest[0] != '(' && Rest[0] != '<';
    std::fill_n(Text.begin() + (Found.data() - Name.data()),
                Found.size() - TakesBracket, 'x');
  }

  for (int Depth = 0; char &Each : Text) {
    bool Opens = std::string_view("(<[{").find(Each) != std::string::npos;
    if (Depth > 0 && std::string_view(")>]}").find(Each) != std::string::npos)
      --Depth;
    if (Depth > 0)
      Each = 'x';
    Depth += Opens;
  }
  return Text;
}

/// Removes the parts of \p Name at which \p Pattern matches its outline.
static std::string without(const std::string &Name, const RE2 &Pattern) {
  std::string Outline = outline(Name), Kept;
  re2::StringPiece Rest = Outline, Found;
  size_t Next = 0;
  while (RE2::FindAndConsume(&Rest, Pattern, &Found)) {
    size_t Start = Found.data() - Outline.data();
    Kept += Name.substr(Next, Start - Next);
    Next = Start + Found.size();
  }
  return Kept + Name.substr(Next);
}

/// Returns \p Demangled with and without each of its return type, scope, ABI
/// tags, template arguments and parameters.
static std::set<std::string> spellingsOf(const std::string &Demangled) {
  static const RE2 Parameters(R"((\(x*\)(?: [\w&]+)*(?: [[(]x*[\])])*)$)",
                              RE2::Latin1),
      ReturnType(R"(^(.* )[^ ]+\(x*\)(?: [\w&]+)*$)", RE2::Latin1),
      AbiTags(R"((\[x*\]))", RE2::Latin1),
      TemplateArguments("(<x*>)", RE2::Latin1),
      Scope("^([^ ]*::)[^:]*$", RE2::Latin1);
  std::set<std::string> All{Demangled};
  for (const RE2 *Part :
       {&ReturnType, &Parameters, &AbiTags, &TemplateArguments, &Scope})
    for (const std::string &Name : std::set(All))
      All.insert(without(Name, *Part));
  return All;
}

void addFunctionNames(Session &Sql, const v1::Finding &Finding) {
  std::set<std::string> Names(Finding.affected_functions().begin(),
                              Finding.affected_functions().end());
  Names.insert(Finding.function());
  for (const std::string &Name : std::set(Names))
    if (const std::string &Plain = demangled(Finding, Name); Plain != Name)
      Names.merge(spellingsOf(Plain));
  Names.erase("");
  for (const std::string &Name : Names)
    execute(Sql,
            "INSERT OR IGNORE INTO function_names "
            "SELECT ?, number FROM findings WHERE id = ?",
            Name, Finding.id());
}

void addAllFunctionNames(Session &Sql) {
  v1::Report Report;
  for (Query Results(Sql,
                     "SELECT report FROM results WHERE verdict = 'finding'");
       Results.executeStep();) {
    Results.parse("report", Report);
    for (const v1::Finding &Finding : Report.findings())
      addFunctionNames(Sql, Finding);
  }
}

std::vector<std::string> globsFor(const std::string &Text) {
  // A list shows only the start of a long name.
  constexpr std::string_view Dots = "...";
  if (Text.ends_with(Dots))
    return {absl::StrReplaceAll(Text.substr(0, Text.size() - Dots.size()),
                                {{"[", "[[]"}, {"*", "[*]"}, {"?", "[?]"}}) +
            "*"};
  // A bracket may start a set of characters, or be that of operator[].
  std::string Literal = absl::StrReplaceAll(Text, {{"[", "[[]"}});
  return Literal == Text ? std::vector{Text} : std::vector{Text, Literal};
}

} // namespace passblame
