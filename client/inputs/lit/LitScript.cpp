#include "client/inputs/lit/LitScript.h"

#include <absl/strings/ascii.h>
#include <absl/strings/match.h>
#include <absl/strings/str_replace.h>
#include <absl/strings/str_split.h>
#include <algorithm>
#include <re2/re2.h>

namespace passblame {

static constexpr size_t MaxCondition = 500, MaxLine = 100'000;

static bool hasTarget(const v1::Toolchain &Llvm, absl::string_view Family) {
  for (auto [InLit, InLlvm] : {std::pair{"powerpc", "ppc"},
                               {"amdgpu", "amdgcn"},
                               {"webassembly", "wasm"}})
    if (Family == InLit)
      Family = InLlvm;
  return std::ranges::any_of(Llvm.targets(), [&](const std::string &Target) {
    return absl::StartsWith(Target, Family);
  });
}

/// Knows the features of LLVM's own lit configuration that matter to opt and
/// llc. As in lit, an unknown feature is absent.
static bool hasFeature(const v1::Toolchain &Llvm, absl::string_view Name) {
  if (absl::ConsumeSuffix(&Name, "-registered-target"))
    return hasTarget(Llvm, Name);
  if (absl::ConsumePrefix(&Name, "target="))
    return RE2::FullMatch(
        Llvm.default_triple(),
        RE2(absl::StrReplaceAll(Name, {{"{{", "("}, {"}}", ")"}}), RE2::Quiet));
  if (Name == "asserts")
    return Llvm.assertions();
  if (Name == "x86_64-linux" || Name == "target-x86_64")
    return Llvm.default_triple().starts_with("x86_64");
  for (const char *Always :
       {"*", "true", "default_triple", "object-emission", "system-linux",
        "native", "shell", "llvm-64-bits", "host-byteorder-little-endian"})
    if (Name == Always)
      return true;
  return false;
}

namespace {

/// Evaluates features that are joined by `!`, `&&`, `||` and parentheses.
struct Condition {
  bool parseOr() {
    bool Holds = parseAnd();
    while (take("||"))
      Holds |= parseAnd();
    return Holds;
  }
  bool parseAnd() {
    bool Holds = parseTerm();
    while (take("&&"))
      Holds &= parseTerm();
    return Holds;
  }
  bool parseTerm() {
    if (take("!"))
      return !parseTerm();
    if (take("(")) {
      bool Holds = parseOr();
      take(")");
      return Holds;
    }
    size_t End = 0;
    while (End < Rest.size() && !absl::StrContains(" \t()&|,", Rest[End]))
      End = Rest.substr(End, 2) == "{{"
                ? std::min(Rest.find("}}", End), Rest.size())
                : End + 1;
    bool Holds = hasFeature(Llvm, Rest.substr(0, End));
    Rest.remove_prefix(End);
    return Holds;
  }
  bool take(absl::string_view Token) {
    Rest = absl::StripLeadingAsciiWhitespace(Rest);
    return absl::ConsumePrefix(&Rest, Token);
  }

  absl::string_view Rest;
  const v1::Toolchain &Llvm;
};

struct Directive {
  std::string Keyword, Text;
};

} // namespace

static std::vector<Directive> directives(std::string_view Test) {
  std::vector<Directive> All;
  for (absl::string_view Line :
       absl::StrSplit(absl::string_view(Test.data(), Test.size()),
                      absl::ByAnyChar("\r\n"))) {
    size_t At = Line.size();
    std::string Keyword;
    for (const char *Known : {"RUN:", "REQUIRES:", "UNSUPPORTED:", "XFAIL:",
                              "DEFINE:", "REDEFINE:", "END."})
      if (size_t Found = Line.find(Known); Found < At)
        std::tie(At, Keyword) = std::pair(Found, Known);
    if (Keyword.empty())
      continue;
    std::string Text(
        absl::StripAsciiWhitespace(Line.substr(At + Keyword.size())));
    if (Keyword == "END." && Text.empty())
      break;
    if (All.empty() || All.back().Keyword != Keyword ||
        !All.back().Text.ends_with('\\'))
      All.push_back({Keyword, Text});
    else
      All.back().Text.replace(All.back().Text.size() - 1, 1, " " + Text);
  }
  return All;
}

/// A test runs only if all the conditions of REQUIRES hold, and none of those
/// of UNSUPPORTED and XFAIL.
static bool preventsRun(const Directive &Line, const v1::Toolchain &Llvm) {
  bool Requires = Line.Keyword == "REQUIRES:";
  if (Line.Text.empty())
    return false;
  if (Line.Text.size() > MaxCondition)
    return true;
  Condition List{Line.Text, Llvm};
  do {
    if (List.parseOr() != Requires)
      return true;
  } while (List.take(",") && !List.Rest.empty());
  return false;
}

LitScript readLitScript(std::string_view Test, const v1::Toolchain &Llvm) {
  LitScript Script;
  // A definition may use those before it, so the latest is substituted first.
  std::vector<std::pair<std::string, std::string>> Definitions;
  for (auto &Each : directives(Test)) {
    if (Each.Keyword == "RUN:") {
      for (const auto &Defined : Definitions)
        if (Each.Text.size() * (Defined.second.size() + 1) < MaxLine * 100)
          absl::StrReplaceAll({{Defined.first, Defined.second}}, &Each.Text);
      Script.RunLines.push_back(Each.Text);
    } else if (Each.Keyword.ends_with("DEFINE:")) {
      std::pair<std::string, std::string> New =
          absl::StrSplit(Each.Text, absl::MaxSplits('=', 1));
      absl::StripAsciiWhitespace(&New.first);
      absl::StripAsciiWhitespace(&New.second);
      auto Old =
          std::ranges::find(Definitions, New.first, &decltype(New)::first);
      if (Old != Definitions.end())
        *Old = New;
      else if (New.first.starts_with("%{"))
        Definitions.insert(Definitions.begin(), New);
    } else if (Each.Keyword != "END." && preventsRun(Each, Llvm)) {
      Script.SkipReason = "the test has " + Each.Keyword + " " +
                          Each.Text.substr(0, MaxCondition);
    }
  }
  return Script;
}

} // namespace passblame
