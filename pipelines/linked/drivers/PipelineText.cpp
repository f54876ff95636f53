#include "pipelines/linked/drivers/PipelineText.h"

#include "pipelines/linked/drivers/Rejection.h"

#include "llvm/ADT/StringExtras.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/Regex.h"

using namespace llvm;

namespace passblame {

std::string withoutSpacing(StringRef Pipeline) {
  constexpr StringLiteral Punctuation = ",;=()<>";
  SmallVector<StringRef> Words;
  // A quoted pipeline keeps the backslashes of its continued lines.
  SplitString(Pipeline, Words, " \t\r\n\\");
  std::string Joined;
  for (StringRef Word : Words) {
    if (!Joined.empty() && !Punctuation.contains(Joined.back()) &&
        !Punctuation.contains(Word.front()))
      Joined += ' ';
    Joined += Word;
  }
  return Joined;
}

std::vector<PipelineElement> elements(StringRef Pipeline) {
  std::vector<PipelineElement> All;
  for (unsigned Depth = 0; !Pipeline.empty();) {
    StringRef Text = Pipeline.take_front(Pipeline.find_first_of(",()"));
    StringRef Next = Pipeline.substr(Text.size(), 1);
    if (!Text.empty())
      All.push_back({Text, Depth, Next == "("});
    if (Next == "(")
      ++Depth;
    else if (Next == ")")
      --Depth;
    Pipeline = Pipeline.substr(Text.size() + 1);
  }
  return All;
}

std::vector<PipelineElement>
withParameters(std::vector<PipelineElement> Printed, StringRef Typed) {
  StringMap<SmallVector<StringRef>> Spellings;
  for (const PipelineElement &Element : elements(Typed))
    if (!Element.IsAdaptor)
      Spellings[Element.name()].push_back(Element.Text);
  for (const auto &[Name, Texts] : Spellings) {
    SmallVector<PipelineElement *> Bare;
    for (PipelineElement &Element : Printed)
      if (!Element.IsAdaptor && Element.Text == Name)
        Bare.push_back(&Element);
    if (Bare.size() == Texts.size())
      for (auto [Element, Text] : zip(Bare, Texts))
        Element->Text = Text;
  }
  return Printed;
}

/// Returns the unit of the passes under a heading such as "LoopNest passes:" or
/// "Function alias analyses:". It is empty for machine passes.
static std::string unitOfHeading(StringRef Heading) {
  if (Heading.starts_with("Machine"))
    return "";
  if (!Heading.contains("passes"))
    return "analysis";
  if (Heading.starts_with("Loop"))
    return "loop";
  return Heading.split(' ').first.lower();
}

std::vector<v1::ListedPass> knownPasses() {
  std::string Listing, Unit;
  raw_string_ostream Stream(Listing);
  PassBuilder().printPassNames(Stream);

  std::vector<v1::ListedPass> Passes, Analyses;
  for (StringRef Line : split(Listing, '\n')) {
    if (!Line.starts_with(" ")) {
      Unit = unitOfHeading(Line);
    } else if (!Unit.empty()) {
      v1::ListedPass &Pass =
          (Unit == "analysis" ? Analyses : Passes).emplace_back();
      Pass.set_pass(Line.trim().split('<').first.str());
      Pass.set_unit(Unit);
    }
  }
  append_range(Passes, Analyses);
  return Passes;
}

std::vector<std::string> knownPassNames() {
  std::vector<std::string> Names{"default",  "module", "cgscc",
                                 "function", "loop",   "loop-mssa"};
  for (const v1::ListedPass &Pass : knownPasses())
    if (Pass.unit() != "analysis")
      Names.push_back(Pass.pass());
  return Names;
}

std::string nearestName(StringRef Wrong,
                        const std::vector<std::string> &Known) {
  auto Distance = [&](StringRef Name) {
    return Wrong.edit_distance_insensitive(Name);
  };
  auto Nearest = std::ranges::min_element(Known, {}, Distance);
  if (Nearest == Known.end() || Distance(*Nearest) > 2 + Wrong.size() / 3)
    return "";
  return *Nearest;
}

Error explainPipelineError(Error FromParser) {
  std::string Message = toString(std::move(FromParser));
  SmallVector<StringRef, 3> Match;
  if (!Regex("^unknown (pass name|pipeline name|[a-z]+ pass) '([^']*)'")
           .match(Message, &Match))
    return reject(v1::REASON_BAD_PIPELINE, {{"detail", Message}});

  StringRef Expected = Match[1], Pass = Match[2];
  StringRef Name = Pass.split('<').first;
  if (Pass.contains(' '))
    return reject(v1::REASON_PASSES_LACK_COMMAS, {{"pass", Pass}});
  std::vector<std::string> Known = knownPassNames();
  if (!is_contained(Known, Name))
    return reject(v1::REASON_UNKNOWN_PASS,
                  {{"pass", Pass}, {"suggestion", nearestName(Name, Known)}});
  if (Name != Pass || Expected.ends_with("name"))
    return reject(v1::REASON_BAD_PASS_PARAMETERS,
                  {{"pass", Pass}, {"name", Name}});
  return reject(v1::REASON_PASS_LACKS_ADAPTOR,
                {{"pass", Name}, {"expected", Expected}});
}

} // namespace passblame
